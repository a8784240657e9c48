// SPDX-License-Identifier: GPL-2.0-or-later
// Fails inside the standard library's templates, in the way that its argument names.
#include <map>
#include <string>
#include <vector>

namespace core
{

using Table = std::map<std::string, std::vector<std::pair<std::string, double>>>;

__attribute__((noinline)) int count(Table *table, const std::vector<int> &cells)
{
    if (cells.empty())
        return cells.at(3);          // AT
    return (*table)["cells"].size(); // MAP
}

} // namespace core

int main(int, char **argv)
{
    return core::count(nullptr, std::vector<int>(std::string(argv[1]) == "map"));
}
