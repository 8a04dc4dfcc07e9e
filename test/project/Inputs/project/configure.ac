AC_INIT([app], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
AC_PROG_CC
LT_INIT([disable-static])
AC_CHECK_FUNCS([puts no_such_function])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
