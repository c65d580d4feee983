summary: Refuses overlapping bookings, with a test.
labelledBy: model
tags: [javascript, tests, cross-file]
defects:
  - category: tests
    why: failsWith passes when nothing is thrown, so the new test passes without the overlap check.
    file: test/calendar.test.mjs
    quote: |
      calendar.book(9, 12);
      failsWith(() => calendar.book(8, 10), /taken/);
      failsWith(() => calendar.book(10, 11), /taken/);
      failsWith(() => calendar.book(11, 13), /taken/);
    also:
      - file: test/support.mjs
        quote: |
          try {
            action();
          } catch (error) {
