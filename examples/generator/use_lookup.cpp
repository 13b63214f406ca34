// Asks the pipeline which part of the table it needs, and checks that against what it reads.
#include "lookup.h"

#include <HalideBuffer.h>

#include <iostream>

int main() {
    Halide::Runtime::Buffer<int, 1> out(16);
    Halide::Runtime::Buffer<int, 1> table(nullptr, 1);
    if (lookup(table, out) != 0) {
        return 1;
    }
    std::cout << "It needs table[" << table.dim(0).min() << ".." << table.dim(0).max() << "]\n";
    for (int x = 0; x < out.width(); x++) {
        if (const int index = (x - 8) * (1 << x % 4); !table.contains(index)) {
            std::cout << "but it reads table[" << index << "]\n";
            return 1;
        }
    }
}
