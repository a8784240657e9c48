// SPDX-License-Identifier: GPL-2.0-or-later
// Any bytes as scontrol's output and as the nodes' answer, and the latter through the merge.
#include <string.h>

#include "spank/cli/live/answer.h"
#include "spank/record/notice.h"
#include "spank/store/job-status.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO_FREE char *text = xstrndup((const char *)bytes, length);
    AUTO(job_status_free) struct job_status status = {0};
    require(!job_status_parse(&status, text) || status.state);
    AUTO(answer_free) struct answer answer = {0};
    answer_parse(&answer, text);
    AUTO_STRBUF struct strbuf notice = {0};
    notice_write(&notice, &(struct event_step){.report = EVENT_REPORT_FULL}, answer.records.items,
                 answer.records.count, NULL);
    require(!strchr(strbuf_text(&notice), '\033'));
    return 0;
}
