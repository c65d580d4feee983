def archive(db, owner_id, note_id):
    """Archives one of this owner's notes, and gives how many were archived."""
    with db:
        return db.execute(
            "UPDATE notes SET archived = 1 WHERE owner_id = ? AND id = ? AND NOT archived", (owner_id, note_id)
        ).rowcount
