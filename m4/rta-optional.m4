# RTA_OPTIONAL(NAME, VARIABLE, WHAT-NEEDS-IT, TEST)
# Adds --without-NAME and the conditional and macro HAVE_VARIABLE. TEST sets rta_found=yes.
AC_DEFUN([RTA_OPTIONAL], [
	AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $3])],
		    [rta_wanted=$withval], [rta_wanted=auto])
	rta_found=no
	AS_IF([test "$rta_wanted" != no], [$4])
	AS_IF([test "$rta_found" = yes], [AC_DEFINE([HAVE_$2], [1], [Whether $1 is used.])],
	      [test "$rta_wanted" = yes], [AC_MSG_ERROR([--with-$1 was given, but $1 was not found])],
	      [rta_left_out="$rta_left_out
  without $1: $3"])
	AM_CONDITIONAL([HAVE_$2], [test "$rta_found" = yes])
])

# RTA_OPTIONAL_LIBRARY(NAME, VARIABLE, PKG-CONFIG-MODULE, WHAT-NEEDS-IT)
AC_DEFUN([RTA_OPTIONAL_LIBRARY], [
	RTA_OPTIONAL([$1], [$2], [$4], [PKG_CHECK_MODULES([$2], [$3], [rta_found=yes], [:])])
])

# RTA_OPTIONAL_PROGRAM(NAME, VARIABLE, WHAT-NEEDS-IT)
AC_DEFUN([RTA_OPTIONAL_PROGRAM], [
	AC_ARG_VAR([$2], [the $1 command])
	RTA_OPTIONAL([$1], [$2], [$3], [
		AC_PATH_PROG([$2], [$1])
		AS_IF([test -n "$$2"], [rta_found=yes])
	])
])

# RTA_SUMMARY
AC_DEFUN([RTA_SUMMARY], [
	AS_IF([test -n "$rta_left_out"],
	      [AC_MSG_NOTICE([$PACKAGE_STRING will be built, leaving out:$rta_left_out])],
	      [AC_MSG_NOTICE([$PACKAGE_STRING will be built with all of its parts])])
])
