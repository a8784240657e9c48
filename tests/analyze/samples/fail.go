// SPDX-License-Identifier: GPL-2.0-or-later

// Panics in the way that its argument names.
package main

import "os"

//go:noinline
func cell(grid []int, index int) int {
	return grid[index] // INDEX
}

//go:noinline
func value(pointer *int) int {
	return *pointer // NIL
}

func main() {
	if os.Args[1] == "nil" {
		println(value(nil))
	}
	println(cell([]int{1}, len(os.Args)))
}
