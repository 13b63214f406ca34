// The recorder's orders, its files, and what it keeps for each thread.
#pragma once

#include "src/interpose/front/steering.h"
#include "verifier/recorder/record.h"
#include "verifier/statements/lowering.h"

namespace boundsmith {

const Orders &orders();
bool is_for_stock(uint64_t id);
bool is_explained(const Record &record);

bool is_first_sight(uint64_t id);
// With the places that the unit has for it.
void keep(Record record);
void keep(const Lowering &lowering, const std::string &function,
          const std::vector<Halide::Internal::Function> &outputs,
          const std::vector<Halide::Internal::Stmt> &requirements);

uint64_t hash_of(const std::string &text);
// The Func and the stage that the first loop variable in the text belongs to.
Culprit stage_in(const std::string &text);

// While one engine answers, whatever it asks goes to itself.
inline thread_local std::optional<bool> stock_is_answering;

// The pipeline that this thread is lowering.
struct Unit {
    uint64_t id = 0;
    bool is_stock = orders().depth != Orders::Depth::lowerings || orders().stock;
    // The value bounds of the engine that is not in force.
    Halide::Internal::FuncValueBounds twin;
    Places places{};
};
inline thread_local Unit unit;

template <auto own, class... Arguments>
auto ask(bool stock, Arguments &&...arguments) {
    static const std::array engines{
        reinterpret_cast<decltype(own)>(boundsmith_namesake(reinterpret_cast<void *>(own), false)),
        reinterpret_cast<decltype(own)>(boundsmith_namesake(reinterpret_cast<void *>(own), true))};
    const Halide::Internal::ScopedValue<std::optional<bool>> answering(stock_is_answering, stock);
    return engines.at(stock ? 1 : 0)(std::forward<Arguments>(arguments)...);
}

} // namespace boundsmith
