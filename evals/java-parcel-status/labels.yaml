summary: Adds a status for parcels that are on the van.
labelledBy: model
tags: [java, correctness, cross-file]
defects:
  - category: correctness
    why: Statuses are stored by ordinal, so delivered parcels now load as arriving today, and returned ones as delivered.
    file: src/parcels/Status.java
    quote: OUT_FOR_DELIVERY("Arriving today"),
    also:
      - file: src/parcels/ParcelTable.java
        quote: status.ordinal()
      - file: src/parcels/ParcelTable.java
        quote: Status.values()[rows.getInt(1)]
