// Finds a race from which iteration touched a site. The loops that might have one run in order, on the host.
#pragma once

#include "src/sanitizer/checks.h"
#include "src/sanitizer/ir_forms.h"
#include "src/sanitizer/storage.h"

namespace boundsmith::sanitizer {

// From the name of one of its loops.
std::optional<Stage> stage_of_loop(const std::string &name);

// Makes host code of each kernel that has such a loop.
Stmt with_racy_kernels_on_the_host(const Stmt &stmt, const FuncsByName &funcs);

// Each watched Func has a clock, which ticks at every iteration of a loop that might race. Two twins have the
// time at which each element was read and written. A time that lies between the start of a loop and the start
// of its present iteration is that of another iteration.
class RaceWatch {
public:
    RaceWatch(const FuncsByName &funcs, Twins &twins, Checks &checks)
        : funcs_(funcs), twins_(twins), checks_(checks) {}

    // `body` instruments what is inside.
    Stmt around_producer(const ir::ProducerConsumer &producer, const std::vector<Storage> &buffers,
                         const std::function<Stmt()> &body);
    // Undefined, without a call of `body`, unless the loop is to be watched.
    Stmt watched_loop(const ir::For &loop, const std::function<Stmt()> &body);

    bool watches(const Storage &storage) const;
    void read(const Storage &storage, const Site &site, const Expr &when, const Where &where, Steps &steps);
    void write(const Storage &storage, const Site &site, const Expr &value, const Expr &when,
               const Where &where, Steps &steps);

private:
    struct Loop {
        std::string name;
        Expr start;
        Expr now;
        // A pure definition reads itself only to put back what a blend leaves alone.
        bool minds_reads;
    };

    // Gives whether the time in that twin is another iteration's.
    Expr check_against(const char *twin, const Storage &storage, const Site &site, const Expr &when,
                       const Expr &conflicts, bool is_write, const Where &where, Steps &steps);
    void
    stamp(const char *twin, const Storage &storage, const Site &site, const Expr &when, Steps &steps) const;

    const FuncsByName &funcs_;
    Twins &twins_;
    Checks &checks_;
    // By Func.
    std::map<std::string, std::vector<Loop>> open_;
};

} // namespace boundsmith::sanitizer
