<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>{{ outlets[stories[0].outlet] }}: {{ stories[0].section|replace("-", " ") }}</title>
    <link>{{ request.host_url }}{{ stories[0].outlet }}/</link>
    <description>Fictional news</description>
    {% for story in stories %}
    <item>
      <title>{{ story.title }}</title>
      <link>{{ request.host_url[:-1] }}{{ story.path }}</link>
      <description>{{ story.paragraphs[0] }}</description>
      <pubDate>{{ story.published.strftime("%a, %d %b %Y %H:%M:%S GMT") }}</pubDate>
    </item>
    {% endfor %}
  </channel>
</rss>
