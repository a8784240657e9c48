// SPDX-License-Identifier: GPL-2.0-or-later
// Fails in the way that its argument names.
#[inline(never)]
fn make_grid(cells: usize) -> Vec<u8> {
    vec![1; cells] // ALLOCATION
}

#[inline(never)]
fn cell(grid: &Vec<u8>, index: usize) -> u8 {
    grid[index] // PANIC
}

fn main() {
    let mode = std::env::args().nth(1).unwrap();
    if mode == "panic" {
        println!("{}", cell(&make_grid(1), mode.len()));
    }
    println!("{:p}", make_grid(mode.len() << 44).as_ptr());
}
