"""Background work: the database is the record, and the queue only wakes workers."""
