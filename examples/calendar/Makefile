CFLAGS = -O2 -Wall
TESTS = to_days month_lengths years months days weekdays

check: test_calendar
	./test_calendar $(TESTS)

test_calendar: test_calendar.o calendar.o
test_calendar.o calendar.o: calendar.h

clean:
	$(RM) test_calendar *.o

.PHONY: check clean
