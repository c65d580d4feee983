# Older builds of SQLite allow 999 parameters in a statement.
BATCH = 900


def archive(db, owner_id, note_id):
    """Archives one of this owner's notes, and gives how many were archived."""
    return archive_many(db, owner_id, [note_id])


def archive_many(db, owner_id, note_ids):
    """The same for several notes, in one transaction."""
    ids = list(note_ids)
    archived = 0
    with db:
        for start in range(0, len(ids), BATCH):
            batch = ids[start : start + BATCH]
            marks = ", ".join("?" * len(batch))
            archived += db.execute(
                f"UPDATE notes SET archived = 1 WHERE owner_id = ? AND id IN ({marks}) AND NOT archived",
                (owner_id, *batch),
            ).rowcount
    return archived
