noinst_LIBRARIES += spank/protocol/libprotocol.a
spank_protocol_libprotocol_a_SOURCES = \
	spank/protocol/batch.c spank/protocol/batch.h \
	spank/protocol/channel.c spank/protocol/channel.h \
	spank/protocol/chunk.c spank/protocol/chunk.h \
	spank/protocol/event.h \
	spank/protocol/node-facts.c spank/protocol/node-facts.h \
	spank/protocol/options.c spank/protocol/options.h \
	spank/protocol/programs.c spank/protocol/programs.h \
	spank/protocol/rank.c spank/protocol/rank.h spank/protocol/releases.h

noinst_LIBRARIES += spank/protocol/libplugin.a
spank_protocol_libplugin_a_SOURCES = spank/protocol/channel.c spank/protocol/options.c \
	spank/protocol/programs.c
spank_protocol_libplugin_a_CFLAGS = $(PLUGIN_CFLAGS)
