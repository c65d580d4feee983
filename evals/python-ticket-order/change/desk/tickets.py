from desk.sql import select

SORT_COLUMNS = {"age": "opened_at", "priority": "priority"}


def list_tickets(db, customer_id, query):
    """GET /tickets. `query` holds the parameters of the URL."""
    column = SORT_COLUMNS.get(query.get("sort"), "opened_at")
    direction = query.get("direction", "asc").upper()
    if not direction.startswith(("ASC", "DESC")):
        direction = "ASC"
    rows = select(db, "tickets", "customer_id = ?", [customer_id], order=f"{column} {direction}")
    return [{"id": number, "title": title} for number, title in rows]
