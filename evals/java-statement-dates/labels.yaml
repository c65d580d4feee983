summary: Builds the date format once, and not for each row.
labelledBy: model
tags: [java, concurrency, cross-file]
defects:
  - category: correctness
    why: Export shares one RowWriter across a parallel stream, and SimpleDateFormat is not thread-safe, so rows get wrong dates.
    file: src/statements/RowWriter.java
    quote: private final SimpleDateFormat day
    also:
      - file: src/statements/RowWriter.java
        quote: return day.format(entry.bookedAt())
      - file: src/statements/Export.java
        quote: entries.parallelStream()
