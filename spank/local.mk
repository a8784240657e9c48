include spank/protocol/local.mk
include spank/plugin/local.mk
include spank/watcher/local.mk
include spank/layers/local.mk
include spank/record/local.mk
include spank/store/local.mk
include spank/analyze/local.mk
include spank/cli/local.mk
