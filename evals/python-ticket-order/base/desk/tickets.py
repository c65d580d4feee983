from desk.sql import select

SORT_COLUMNS = {"age": "opened_at", "priority": "priority"}


def list_tickets(db, customer_id, query):
    """GET /tickets. `query` holds the parameters of the URL."""
    column = SORT_COLUMNS.get(query.get("sort"), "opened_at")
    rows = select(db, "tickets", "customer_id = ?", [customer_id], order=column)
    return [{"id": number, "title": title} for number, title in rows]
