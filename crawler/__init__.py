"""The Scrapy spider, its manners, and the reading of feeds, sitemaps and pages."""
