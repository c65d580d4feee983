def select(db, table, where, values, order):
    return db.execute(f"SELECT id, title FROM {table} WHERE {where} ORDER BY {order}", values).fetchall()
