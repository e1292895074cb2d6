-- A journal as format 1 wrote it. Never edit this: every later release must open it.
PRAGMA application_id = 1381188935;
PRAGMA user_version = 1;
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, sent REAL NOT NULL, station TEXT NOT NULL, type TEXT NOT NULL,
    json TEXT NOT NULL
);
CREATE INDEX events_by_kind ON events (station, type, seq);
CREATE TABLE journal (stream TEXT NOT NULL, last_seq INTEGER NOT NULL);
INSERT INTO journal VALUES ('0123456789abcdef0123456789abcdef', 2);
INSERT INTO events VALUES
(1, 1798675200.0, 'a', 'boundary', '{"type": "boundary", "v": 1, "station": "a", "seq": 1, "wall_time": "2026-12-31T00:00:00.000+00:00", "time": 0.0, "decided_at": 3.0, "from_topic": null, "to_topic": "WEA", "confidence": 0.99}'),
(2, 1798675215.0, 'a', 'story', '{"type": "story", "v": 1, "station": "a", "seq": 2, "wall_time": "2026-12-31T00:00:15.000+00:00", "start": 0.0, "end": 3.0, "topic": "WEA", "headline": "強い地震がありました", "keywords": ["地震"]}');
