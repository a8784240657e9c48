noinst_LIBRARIES += lib/debug/libdebug.a
lib_debug_libdebug_a_SOURCES = \
	lib/debug/container_image.c lib/debug/container_image.h \
	lib/debug/core_file.c lib/debug/core_file.h \
	lib/debug/core_load.c lib/debug/core_load.h \
	lib/debug/core_pattern.c lib/debug/core_pattern.h \
	lib/debug/core_search.c lib/debug/core_search.h \
	lib/debug/demangle.c lib/debug/demangle.h \
	lib/debug/loaded_header.c lib/debug/loaded_header.h \
	lib/debug/machine.c lib/debug/machine.h \
	lib/debug/paths.c lib/debug/paths.h \
	lib/debug/process_image.c lib/debug/process_image.h \
	lib/debug/python_lines.c lib/debug/python_lines.h \
	lib/debug/python_stack.c lib/debug/python_stack.h lib/debug/python_versions.h \
	lib/debug/stopped_thread.c lib/debug/stopped_thread.h \
	lib/debug/stack_trace.h lib/debug/mapping_access.h lib/debug/thread_state.h

# Put it before $(TRIAGE_LIBS). libiberty has an xstrdup() too, so ours must come first.
DEBUG_LIBS = lib/debug/libdebug.a lib/libtriage.a $(LIBIBERTY_LIBS) $(LIBSQUASHFS_LIBS)
AM_CPPFLAGS += $(LIBSQUASHFS_CFLAGS:-I%=-isystem %)

if HAVE_LIBDW
AM_CPPFLAGS += $(LIBDW_CFLAGS:-I%=-isystem %)
DEBUG_LIBS += $(LIBDW_LIBS)
lib_debug_libdebug_a_SOURCES += \
	lib/debug/cfi.c lib/debug/cfi.h \
	lib/debug/object_file.c lib/debug/object_file.h \
	lib/debug/python_identify.c lib/debug/python_identify.h \
	lib/debug/stack_trace.c \
	lib/debug/symbols.c lib/debug/symbols.h \
	lib/debug/unwind.c lib/debug/unwind.h
else
lib_debug_libdebug_a_SOURCES += lib/debug/stack_trace_no_libdw.c
endif
