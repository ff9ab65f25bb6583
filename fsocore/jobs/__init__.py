"""Work that takes more than a moment: the one job, the stored run that it makes, and its workers."""
