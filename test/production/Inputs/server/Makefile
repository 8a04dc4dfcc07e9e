CFLAGS = -O2 -g -ffile-prefix-map=$(CURDIR)=.

dist/server: server libstore.so.1
	mkdir -p dist && install -s $^ dist

libstore.so.1: table.c match.c store.h
	$(CC) $(CFLAGS) -fPIC -shared -Wl,-soname,$@,-Bsymbolic-functions table.c match.c -o $@

server: server.o commands.o libstore.so.1
	$(CC) $^ -Wl,-rpath,'$$ORIGIN' -o $@
