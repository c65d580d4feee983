def postage(grams):
    """The price of a letter, in cents."""
    if grams <= 0:
        raise ValueError("A letter must weigh something.")
    if grams <= 20:
        return 95
    if grams <= 50:
        return 110
    return 180
