<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">
  <id>{{ visit.public_url }}feed?{{ query }}</id>
  <title>{{ asked.q or t("Search results") }} – {{ visit.title }}</title>
  <author><name>{{ visit.title }}</name></author>
  <updated>{{ updated }}</updated>
  <link rel="self" href="{{ visit.public_url }}feed?{{ query }}"/>
  <link rel="alternate" type="text/html" href="{{ visit.public_url }}search?{{ query }}"/>
  <opensearch:totalResults>{{ total }}</opensearch:totalResults>
  {% for hit, moment in entries %}
  <entry>
    <id>{{ hit.url }}</id>
    <title type="text">{{ hit.title.text or hit.url }}</title>
    <link href="{{ hit.url if hit.url is on_web else visit.public_url ~ 'cached?id=' ~ hit.id }}"/>
    <updated>{{ moment }}</updated>
    <summary type="text">{{ hit.snippet.text }}</summary>
  </entry>
  {% endfor %}
</feed>
