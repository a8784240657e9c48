// SPDX-License-Identifier: GPL-2.0-or-later
// An exception that nothing catches, thrown from a function whose name is mangled.
namespace mesh
{
template <typename Cell> struct Grid {
    __attribute__((noipa)) Cell at(int index) const
    {
        if (index > 0)
            throw index;
        return Cell();
    }
};
} // namespace mesh

int main(int argc, char **)
{
    return mesh::Grid<double>().at(argc) > 0;
}
