"""Results for people: terminal views, reports, chapters and clips."""
