#include "src/ir/places.h"

#include <dlfcn.h>

#include <fstream>
#include <ranges>
#include <span>
#include <sstream>

namespace boundsmith {
namespace {

class ReadsOfADefinition : public Halide::Internal::IRGraphVisitor {
public:
    std::map<std::string, size_t> reads;

private:
    using Call = Halide::Internal::Call;
    using IRGraphVisitor::include;
    using IRGraphVisitor::visit;

    void include(const Halide::Expr &expr) override {
        operations_ += expr.as<Halide::Internal::Variable>() == nullptr ? 1U : 0U;
        IRGraphVisitor::include(expr);
    }

    void visit(const Call *call) override {
        const size_t before = operations_;
        IRGraphVisitor::visit(call);
        if (call->call_type == Call::Halide || call->call_type == Call::Image) {
            reads[call->name] += operations_ - before;
        }
    }

    size_t operations_ = 0;
};

bool has_been_inlined(const Halide::Internal::Function &func) try {
    return func.can_be_inlined() && func.schedule().compute_level().is_inlined();
} catch (const Halide::Error &) {
    // It is not being lowered.
    return false;
}

const Mark *definition_of(const Places &places, const std::string &func, size_t stage) {
    const auto found = std::ranges::find_if(places.marks, [&](const Mark &mark) {
        return mark.func == func && mark.stage == stage && mark.what == definition_mark;
    });
    return found != places.marks.end() ? &*found : nullptr;
}

// An input is read through a Func that only copies it.
bool stands_for(const Places &places, const std::string &func, const std::string &accessed) {
    const Mark *copy = func == accessed ? nullptr : definition_of(places, func, 0);
    return func == accessed ||
           (copy != nullptr && copy->is_inlined && copy->reads.size() == 1 &&
            copy->reads.begin()->second == 0 && stands_for(places, copy->reads.begin()->first, accessed));
}

// Of the culprit and the Funcs that are inlined in it, or else of all, the one with the most involved index.
const Mark *reader_of(const Places &places, const Culprit &culprit) {
    std::vector<const Mark *> readers;
    if (const Mark *own = definition_of(places, culprit.func, culprit.stage)) {
        readers = {own};
    } else {
        std::ranges::transform(places.marks, std::back_inserter(readers), [](const Mark &mark) {
            return &mark;
        });
    }
    std::pair<const Mark *, size_t> best(nullptr, 0);
    for (size_t i = 0; i < readers.size(); i++) {
        for (const auto &[name, operations] : readers[i]->reads) {
            const Mark *inner = definition_of(places, name, 0);
            if (stands_for(places, name, culprit.accessed)) {
                const bool is_better =
                    !readers[i]->place.file.empty() && (best.first == nullptr || operations > best.second);
                best = is_better ? std::pair(readers[i], operations) : best;
            } else if (inner != nullptr && inner->is_inlined && std::ranges::count(readers, inner) == 0) {
                readers.push_back(inner);
            }
        }
    }
    return best.first;
}

} // namespace

Places Places::of(const FuncsByName &funcs) {
    const auto add_marks =
        reinterpret_cast<decltype(&boundsmith_marks)>(dlsym(RTLD_DEFAULT, "boundsmith_marks"));
    Places places;
    if (add_marks == nullptr) {
        return places;
    }
    for (const auto &[name, func] : funcs) {
        const size_t first = places.marks.size();
        add_marks(name, places.marks);
        for (Mark &mark : std::span(places.marks).subspan(first)) {
            if (mark.what == definition_mark && func.has_pure_definition() &&
                mark.stage <= func.updates().size()) {
                ReadsOfADefinition finder;
                (mark.stage == 0 ? func.definition() : func.updates()[mark.stage - 1]).accept(&finder);
                mark.reads = std::move(finder.reads);
                mark.is_inlined = has_been_inlined(func);
            }
        }
    }
    return places;
}

SourceLine Places::find(const Culprit &culprit) const {
    for (const std::string &directive : culprit.directives) {
        for (const Mark &mark : std::views::reverse(marks)) {
            if (mark.func == culprit.func && mark.stage == culprit.stage && mark.what == directive) {
                return mark.place;
            }
        }
    }
    const Mark *reader =
        culprit.accessed.empty() || culprit.accessed == culprit.func ? nullptr : reader_of(*this, culprit);
    for (const Mark *mark :
         {reader, definition_of(*this, culprit.func, culprit.stage),
          definition_of(*this, culprit.accessed, 0), definition_of(*this, culprit.func + "_im", 0)}) {
        if (mark != nullptr && !mark->place.file.empty()) {
            return mark->place;
        }
    }
    return {};
}

std::string text_at(const SourceLine &place) {
    constexpr size_t longest = 400;
    std::ifstream file(place.file);
    std::string text;
    for (int line = 0; line < place.line && std::getline(file, text);) {
        line++;
    }
    std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
    text.erase(text.find_last_not_of(' ') + 1);
    return file ? text.erase(0, text.find_first_not_of(' ')).substr(0, longest) : "";
}

std::string excerpt(const SourceLine &place) {
    constexpr size_t width = 5;
    const std::string text = text_at(place);
    const std::string number = std::to_string(place.line);
    return text.empty()
               ? ""
               : std::string(width - std::min(number.size(), width), ' ') + number + " | " + text + "\n";
}

std::string where(const FuncsByName &funcs, const Culprit &culprit) {
    const Places places = Places::of(funcs);
    const SourceLine place = places.find(culprit);
    if (!place.file.empty()) {
        return place.file + ":" + std::to_string(place.line) + ": note: it is here\n" + excerpt(place);
    }
    std::ostringstream hint;
    hint << "  " << how_to_get_places << "\n";
    return places.marks.empty() ? "" : hint.str();
}

} // namespace boundsmith
