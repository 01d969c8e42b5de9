-- Where each lead of a checkout's last listing came from, so that deciding on it needs no search.
CREATE TABLE listed_leads (
    checkout TEXT NOT NULL,
    id TEXT NOT NULL,
    found_in TEXT NOT NULL, -- a commit's hash, or the id of a rule's memory
    PRIMARY KEY (checkout, id)
) STRICT;
