<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ visit.title[:16] }}</ShortName>
  <Description>{{ visit.title }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image>{{ visit.public_url }}logo</Image>
  <Url type="text/html" template="{{ visit.public_url }}search?q={searchTerms}"/>
  <Url type="application/atom+xml" template="{{ visit.public_url }}feed?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" template="{{ visit.public_url }}opensearch-suggest?q={searchTerms}"/>
</OpenSearchDescription>
