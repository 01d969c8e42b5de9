-- Where a checkout last found the code of a memory's pin. See model/waypoint.py.
CREATE TABLE waypoints (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    checkout TEXT NOT NULL,
    pin TEXT NOT NULL,
    found TEXT NOT NULL,
    PRIMARY KEY (memory, checkout, pin)
) STRICT;
