CFLAGS = -O2 -g -Werror -MMD
CXXFLAGS = -O2

all: app idle bin/app

libmix.a: mix.o
	$(AR) rc $@ $^ && $(RANLIB) $@

# Its inputs are gone once it is linked, and it is linked under another name.
libstep.so: step.c
	$(CC) $(CFLAGS) -fPIC -c step.c -o passing.o
	echo '{ global: step; local: *; };' > passing.map
	$(CC) -shared -Wl,-soname,$@,--version-script=passing.map passing.o -o libstep.so.1
	rm passing.o passing.map && mv libstep.so.1 $@

app: app.o libmix.a libstep.so
	$(CC) $(LDFLAGS) app.o -L. -lmix -lstep -Wl,-rpath,'$$ORIGIN:$$ORIGIN/..' -o $@

bin/app: app
	mkdir -p bin && objcopy --only-keep-debug app bin/app.debug
	install -s -m 750 app $@ && objcopy --add-gnu-debuglink=bin/app.debug $@

idle: idle.cpp
	$(CXX) $(CXXFLAGS) idle.cpp -o $@

clean:
	rm -rf *.o *.a *.so app idle bin
