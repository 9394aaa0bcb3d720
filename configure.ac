AC_PREREQ([2.69])
AC_INIT([rtaccel], [0.2.0])
AC_CONFIG_SRCDIR([driver/include/rtaccel/rtaccel.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability -Werror])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT([disable-static dlopen])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
PKG_CHECK_MODULES([ZLIB], [zlib])
AC_SEARCH_LIBS([dlopen], [dl])
AC_C_BIGENDIAN([AC_MSG_ERROR([rtaccel needs a little-endian host])])

# A Python of the user's own often comes first on the path, without the system's packages.
AC_PATH_PROGS_FEATURE_CHECK([PYTHON3], [python3],
	[ac_cv_path_PYTHON3=${ac_cv_path_PYTHON3:-$ac_path_PYTHON3}
	 AS_IF(["$ac_path_PYTHON3" -c 'import numpy, PIL, pytest' 2>/dev/null],
		[ac_cv_path_PYTHON3=$ac_path_PYTHON3 ac_path_PYTHON3_found=:])], [:])
AC_SUBST([PYTHON3], [$ac_cv_path_PYTHON3])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([AARCH64], [test "$host_cpu" = aarch64])

RTA_OPTIONAL_PROGRAM([verilator], [VERILATOR], [the sim device and the RTL tests])
AM_COND_IF([HAVE_VERILATOR], [
	dnl Not called VERILATOR_ROOT: verilator reads that from the environment.
	AC_SUBST([verilator_includedir], [$("$VERILATOR" --getenv VERILATOR_ROOT)/include])
])
RTA_OPTIONAL_PROGRAM([yosys], [YOSYS], [synthesis and the proofs])
RTA_OPTIONAL_LIBRARY([libusb], [LIBUSB], [libusb-1.0 zlib], [the usb device])
RTA_OPTIONAL_LIBRARY([umockdev], [UMOCKDEV], [umockdev-1.0], [the virtual board])
RTA_OPTIONAL([vfio], [VFIO], [the vfio device], [AC_CHECK_HEADER([linux/vfio.h], [rta_found=yes])])
RTA_OPTIONAL_LIBRARY([libpng], [LIBPNG], [libpng], [the rtaccel command])
RTA_OPTIONAL([scene], [SCENE], [librtaccel-scene and the rtaccel command], [rta_found=yes])
dnl The library compiles tinygltf's header itself, and so does not link with its module.
RTA_OPTIONAL([tinygltf], [TINYGLTF], [glTF files],
	     [PKG_CHECK_EXISTS([tinygltf],
		[PKG_CHECK_MODULES([TINYGLTF], [nlohmann_json jansson libpng], [rta_found=yes], [:])])])
AM_COND_IF([HAVE_TINYGLTF], [], [with_draco=no with_meshoptimizer=no])
RTA_OPTIONAL_LIBRARY([draco], [DRACO], [draco], [glTF with Draco compression])
RTA_OPTIONAL([meshoptimizer], [MESHOPTIMIZER], [glTF with meshopt compression],
	     [AC_CHECK_HEADER([meshoptimizer.h],
			      [rta_found=yes; AC_SUBST([MESHOPTIMIZER_LIBS], [-lmeshoptimizer])])])
RTA_OPTIONAL_LIBRARY([libzip], [LIBZIP], [libzip expat], [3MF files])
RTA_OPTIONAL_LIBRARY([assimp], [ASSIMP], [assimp], [COLLADA, FBX and further scene formats])
AM_COND_IF([HAVE_SCENE], [], [with_python=no])
AS_IF([test "$enable_shared" = no], [with_python=no])
dnl Unless asked, a cross build must not take the build machine's Python for the host's.
AS_IF([test "$cross_compiling" = yes && test -z "$with_python"], [with_python=no])
RTA_OPTIONAL_LIBRARY([python], [PYTHON], [python3 >= 3.11], [the Python package])
RTA_OPTIONAL_LIBRARY([cmocka], [CMOCKA], [cmocka], [the C tests])
RTA_OPTIONAL_LIBRARY([jansson], [JANSSON], [jansson], [the rtaccel command and the conformance runner])
RTA_OPTIONAL_LIBRARY([directx-headers], [DIRECTX], [DirectX-Headers], [the test of DXR layouts])
dnl The shared library needs libstdc++. The two routines that we take from the static one are assembly.
RTA_OPTIONAL([boost-context], [BOOST_CONTEXT], [the fast switch between ray-generation shaders],
	     [AC_CHECK_LIB([:libboost_context.a], [jump_fcontext],
			   [rta_found=yes; AC_SUBST([BOOST_CONTEXT_LIBS], [-l:libboost_context.a])])])
RTA_OPTIONAL([embree], [EMBREE], [the comparison with Embree],
	     [AC_CHECK_HEADERS([embree4/rtcore.h embree3/rtcore.h], [rta_found=yes; break])])
AS_IF([test "$ac_cv_header_embree4_rtcore_h" = yes], [EMBREE_LIBS=-lembree4], [EMBREE_LIBS=-lembree3])
AC_SUBST([EMBREE_LIBS])

dnl A layer takes Vulkan's headers and registry, but must not link with the loader.
RTA_OPTIONAL([vulkan], [VULKAN], [the Vulkan layer], [
	PKG_CHECK_MODULES([VULKAN], [vulkan >= 1.3.239 vulkan < 1.4 glib-2.0], [
		PKG_CHECK_MODULES([VULKAN_LAYER], [SPIRV-Tools SPIRV-Headers glib-2.0 >= 2.68], [
			PKG_CHECK_VAR([VULKAN_PREFIX], [vulkan], [prefix])
			AC_SUBST([VULKAN_REGISTRY], [$VULKAN_PREFIX/share/vulkan/registry/vk.xml])
			AS_IF([test -n "$PYTHON3" && test -f "$VULKAN_REGISTRY"], [rta_found=yes])
		], [:])
	], [:])
])

AM_CONDITIONAL([HAVE_COMMAND], [test -z "$HAVE_SCENE_TRUE$HAVE_LIBPNG_TRUE$HAVE_JANSSON_TRUE"])

AM_CONDITIONAL([HAVE_VIRTUAL_BOARD],
	       [test -z "$HAVE_VERILATOR_TRUE$HAVE_UMOCKDEV_TRUE$HAVE_LIBUSB_TRUE"])

AC_CONFIG_FILES([Makefile driver/rtaccel.pc driver/scene/rtaccel-scene.pc])
AC_OUTPUT
RTA_SUMMARY
