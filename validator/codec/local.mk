validator_libstatecheck_a_SOURCES += \
	validator/codec/binding.h \
	validator/codec/decoder.c validator/codec/decoder.h \
	validator/codec/editor.c validator/codec/editor.h \
	validator/codec/field_path.c validator/codec/field_path.h \
	validator/codec/layout.c validator/codec/layout.h \
	validator/codec/program.c validator/codec/program.h \
	validator/codec/rewrite.c validator/codec/rewrite.h \
	validator/codec/translate.c validator/codec/translate.h \
	validator/codec/tree.c validator/codec/tree.h \
	validator/codec/tree_diff.c validator/codec/tree_diff.h \
	validator/codec/wire.c validator/codec/wire.h
