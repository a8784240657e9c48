noinst_LIBRARIES += spank/capture/libbatch.a
spank_capture_libbatch_a_SOURCES = spank/capture/batch.c spank/capture/batch.h spank/capture/snapshot.h
