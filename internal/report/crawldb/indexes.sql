CREATE INDEX url_within_domain ON url (url) WHERE domain IS NULL;
CREATE INDEX link_by_source ON link (source);
CREATE INDEX answer_by_verdict ON answer (verdict);
CREATE INDEX domain_by_name ON domain (domain);
