// SPDX-License-Identifier: GPL-2.0-or-later
// Asks for more memory than any node has, in the way that its argument names.
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

struct Row {
    std::vector<double> cells;
    Row() : cells(1ull << 44)
    {
    }
};

int main(int, char **argv)
{
    const std::string mode = argv[1];
    if (mode == "thrown") {
        Row row;
        std::printf("%p\n", row.cells.data());
    } else if (mode == "rethrown") { // by the vector, once it has destroyed the earlier rows
        std::vector<Row> rows(mode.size());
        std::printf("%p\n", rows.data());
    }
    try {
        Row row;
        std::printf("%p\n", row.cells.data());
    } catch (const std::bad_alloc &error) {
        std::puts(error.what());
    }
    throw std::runtime_error("another error");
}
