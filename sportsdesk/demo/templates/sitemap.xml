<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:news="http://www.google.com/schemas/sitemap-news/0.9">
  {% for story in stories %}
  <url>
    <loc>{{ request.host_url[:-1] }}{{ story.path }}</loc>
    <news:news>
      <news:publication><news:name>{{ outlets[story.outlet] }}</news:name><news:language>en</news:language></news:publication>
      <news:publication_date>{{ story.published.isoformat() }}</news:publication_date>
      <news:title>{{ story.title }}</news:title>
    </news:news>
  </url>
  {% endfor %}
</urlset>
