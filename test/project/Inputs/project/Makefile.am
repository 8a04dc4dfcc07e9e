# libstep needs libmix, so libtool links it again when it is installed.
lib_LTLIBRARIES = libmix.la libstep.la
libmix_la_SOURCES = mix.c
libstep_la_SOURCES = step.c
libstep_la_LIBADD = libmix.la
libstep_la_LDFLAGS = -version-info 3:2:1 -export-symbols-regex '^step$$'

bin_PROGRAMS = app
app_SOURCES = app.c
app_LDADD = libstep.la libmix.la

check-local: app
	./app 30
