// SPDX-License-Identifier: GPL-2.0-or-later
// Python as a program that links libpython.
int Py_BytesMain(int argc, char **argv);

int main(int argc, char **argv)
{
    return Py_BytesMain(argc, argv);
}
