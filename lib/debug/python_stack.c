// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/python_stack.h"

#include <string.h>

#include "lib/debug/python_lines.h"
#include "lib/strbuf.h"

enum {
    INSTRUCTION_BYTES = 2,
    ESCAPED_BYTES =
        0xdc00, // Python decodes a byte of a file's name that is not UTF-8 to this plus it
    LAST_CHARACTER = 0x10ffff
};

struct reader {
    const struct process_image *image;
    const struct python_version *version;
    uint64_t code_type; // of the first frame
    bool failed;        // some memory that was needed is not in the image
};

enum frame_kind {
    FRAME_OF_SCRIPT,
    FRAME_HIDDEN, // tracebacks leave it out
    FRAME_CALL_FROM_C,
    FRAME_DAMAGED,
};

static uint64_t read_number(struct reader *reader, uint64_t address, size_t length)
{
    uint64_t number = 0; // both machines are little-endian
    reader->failed |= !process_image_read(reader->image, address, &number, length);
    return number;
}

static uint64_t read_word(struct reader *reader, uint64_t address)
{
    return read_number(reader, address, sizeof(uint64_t));
}

static int32_t read_int(struct reader *reader, uint64_t address)
{
    return (int32_t)read_number(reader, address, sizeof(int32_t));
}

static bool has_type(struct reader *reader, uint64_t object, uint64_t flag)
{
    return read_word(reader, read_word(reader, object + PYTHON_OBJECT_TYPE) + PYTHON_TYPE_FLAGS) &
           flag;
}

static void put_utf8(struct strbuf *text, uint32_t character)
{
    static const uint8_t first_bytes[] = {0, 0xc0, 0xe0, 0xf0};
    if (character - (ESCAPED_BYTES + 0x80) < 0x80) {
        strbuf_putc(text, (char)(character - ESCAPED_BYTES));
        return;
    }
    unsigned more = character >= 0x10000 ? 3 : character >= 0x800 ? 2 : character >= 0x80;
    strbuf_putc(text, (char)(first_bytes[more] | character >> 6 * more));
    while (more--)
        strbuf_putc(text, (char)(0x80 | (character >> 6 * more & 0x3f)));
}

// Returns null unless it is a whole string, with no NUL but the one that ends it.
static char *read_string(struct reader *reader, uint64_t object)
{
    const uint64_t length = read_word(reader, object + PYTHON_OBJECT_LENGTH);
    const uint64_t state = read_number(reader, object + PYTHON_STRING_STATE, 1);
    const size_t width = state >> 2 & 7;
    const uint64_t start = object + (state & PYTHON_STRING_IS_ASCII ? reader->version->ascii_text
                                                                    : reader->version->other_text);
    char units[(PYTHON_LONGEST_TEXT + 1) * sizeof(uint32_t)];
    if (!has_type(reader, object, PYTHON_TYPE_IS_STRING) || !(state & PYTHON_STRING_IS_COMPACT) ||
        (width != 1 && width != 2 && width != 4) || length > PYTHON_LONGEST_TEXT ||
        !process_image_read(reader->image, start, units, (length + 1) * width))
        return NULL;
    AUTO_STRBUF struct strbuf text = {0};
    for (size_t i = 0; i <= length; i++) {
        uint32_t character = 0;
        memcpy(&character, units + i * width, width);
        if ((character == 0) != (i == length) ||
            character > (state & PYTHON_STRING_IS_ASCII ? 0x7f : LAST_CHARACTER))
            return NULL;
        if (character)
            put_utf8(&text, character);
    }
    return strbuf_take(&text);
}

// Returns 0 if the frame has not begun, or the table is not all there. That does not stop the walk.
static int read_line(struct reader reader, uint64_t code, int64_t offset)
{
    const int first_line = read_int(&reader, code + reader.version->first_line);
    const uint64_t table = read_word(&reader, code + reader.version->lines);
    const uint64_t length = read_word(&reader, table + PYTHON_OBJECT_LENGTH);
    if (!has_type(&reader, table, PYTHON_TYPE_IS_BYTES) || reader.failed || offset < 0 ||
        length > PYTHON_LARGEST_LINE_TABLE)
        return 0;
    AUTO_FREE char *bytes = xcalloc(length + 1, 1);
    if (!process_image_read(reader.image, table + PYTHON_BYTES_DATA, bytes, length + 1) ||
        bytes[length])
        return 0;
    return python_line_at(reader.version->line_table, (struct byte_span){bytes, length}, first_line,
                          (uint64_t)offset);
}

// Sets *offset to the place of the frame's instruction in its code, in bytes.
static enum frame_kind find_instruction(struct reader *reader, uint64_t frame, uint64_t code,
                                        int64_t *offset)
{
    const struct python_version *version = reader->version;
    if (!version->bytecode) {
        *offset = read_int(reader, frame + version->instruction);
        *offset *= version->line_table == PYTHON_LINETABLE ? INSTRUCTION_BYTES : 1;
        const uint64_t bytecode = read_word(reader, code + version->bytecode_object);
        return *offset < -INSTRUCTION_BYTES ||
                       *offset >= read_int(reader, bytecode + PYTHON_OBJECT_LENGTH)
                   ? FRAME_DAMAGED
                   : FRAME_OF_SCRIPT;
    }
    *offset = (int64_t)(read_word(reader, frame + version->instruction) - code - version->bytecode);
    const int64_t index = *offset / INSTRUCTION_BYTES;
    if (index < -1 || index >= read_int(reader, code + PYTHON_OBJECT_LENGTH))
        return FRAME_DAMAGED;
    // As _PyFrame_IsIncomplete() judges.
    return index < read_int(reader, code + version->first_traceable) ? FRAME_HIDDEN
                                                                     : FRAME_OF_SCRIPT;
}

static enum frame_kind read_frame(struct reader *reader, uint64_t frame,
                                  struct python_frame *result)
{
    const struct python_version *version = reader->version;
    if (version->owner && read_number(reader, frame + version->owner, 1) >= PYTHON_FIRST_OWNER_IN_C)
        return FRAME_CALL_FROM_C;
    const uint64_t code = read_word(reader, frame + version->code) & ~(uint64_t)PYTHON_POINTER_TAGS;
    const uint64_t type = read_word(reader, code + PYTHON_OBJECT_TYPE);
    int64_t offset = 0;
    const enum frame_kind kind = find_instruction(reader, frame, code, &offset);
    if (reader->failed || (reader->code_type && type != reader->code_type))
        return FRAME_DAMAGED;
    reader->code_type = type;
    if (kind != FRAME_OF_SCRIPT)
        return kind;
    AUTO_FREE char *file = read_string(reader, read_word(reader, code + version->file));
    AUTO_FREE char *function =
        read_string(reader, read_word(reader, code + version->file + sizeof code));
    if (!file || !function)
        return FRAME_DAMAGED;
    *result = (struct python_frame){
        .function = TAKE(function, NULL),
        .file = TAKE(file, NULL),
        .line = read_line(*reader, code, offset),
        .is_called_from_c =
            version->is_entry ? read_number(reader, frame + version->is_entry, 1) : !version->owner,
    };
    return FRAME_OF_SCRIPT;
}

static bool is_among(const uint64_t *frames, size_t count, uint64_t frame)
{
    for (size_t i = 0; i < count; i++)
        if (frames[i] == frame)
            return true;
    return false;
}

static void read_frames(struct python_stack *stack, struct reader *reader, uint64_t thread_state)
{
    const struct python_version *version = reader->version;
    const uint64_t holder =
        version->cframe ? read_word(reader, thread_state + version->cframe) : thread_state;
    uint64_t frame = read_word(reader, holder + version->frame);
    uint64_t visited[2 * PYTHON_MOST_FRAMES]; // a marker may follow each frame
    for (size_t i = 0; frame && i < ARRAY_SIZE(visited) &&
                       stack->frames.count < PYTHON_MOST_FRAMES && !is_among(visited, i, frame);
         i++) {
        struct python_frame result;
        const enum frame_kind kind = read_frame(reader, frame, &result);
        if (kind == FRAME_DAMAGED)
            break;
        if (kind == FRAME_OF_SCRIPT)
            VECTOR_PUSH(&stack->frames, result);
        else if (kind == FRAME_CALL_FROM_C && stack->frames.count)
            stack->frames.items[stack->frames.count - 1].is_called_from_c = true;
        visited[i] = frame;
        frame = read_word(reader, frame + version->previous);
    }
    stack->complete = stack->frames.count && !frame && !reader->failed;
}

const struct python_version *python_version_row(int minor)
{
    for (size_t i = 0; i < PYTHON_VERSION_COUNT; i++)
        if (python_versions[i].minor == minor)
            return &python_versions[i];
    return NULL;
}

void python_stack_read(struct python_stack *stack, const struct process_image *image,
                       const struct python_version *version, uint64_t thread_pointer)
{
    uint64_t slot = thread_pointer - PYTHON_PTHREAD_BYTES;
    for (; slot != thread_pointer + PYTHON_PTHREAD_BYTES && !stack->frames.count;
         slot += sizeof slot) {
        struct reader reader = {.image = image, .version = version};
        const uint64_t state = read_word(&reader, slot);
        if (state && python_is_own_thread_id(read_word(&reader, state + version->thread_id), slot,
                                             thread_pointer))
            read_frames(stack, &reader, state);
    }
}

void python_stack_free(struct python_stack *stack)
{
    VECTOR_FOREACH(frame, &stack->frames) {
        free(frame->function);
        free(frame->file);
    }
    VECTOR_FREE(&stack->frames);
}
