// `report`, with its pages opened in headless Chromium.
#include "test/tools/program.h"
#include "verifier/support/files.h"

#include <SQLiteCpp/SQLiteCpp.h>

namespace boundsmith {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class ReportCommand : public ProgramTest {
protected:
    std::string saved(const std::string &name, const std::string &text) const {
        write_file(folder / name, text);
        return folder / name;
    }

    std::string stored_campaign(const std::string &name, const std::string &change = "") const {
        fs::create_directory(folder / name);
        SQLite::Database(folder / name / "campaign.sqlite", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
            .exec(read_file(BOUNDSMITH_TESTS "/stored/campaign-1.sql") + change);
        return folder / name;
    }

    std::string page_of(std::vector<std::string> sources) const {
        sources.insert(sources.begin(), {"report", "--out", page});
        const Finished finished = run(sources);
        EXPECT_EQ(finished.status, 0) << finished.err;
        return read_file(page);
    }

    // What `probe`, the body of a function, returns once the page has drawn itself. No host name resolves.
    json seen_in(const std::string &html, const std::string &probe, bool is_dark = false) const {
        const std::string probed =
            saved("probed.html", html + R"(<script>
            const all = (selector, root = document) => [...root.querySelectorAll(selector)];
            const texts = (selector) => all(selector).map((node) => node.textContent);
            const open = (label) => {
                all('dialog').forEach((dialog) => dialog.remove());
                all('.cell').find((cell) => cell.title.startsWith(label)).click();
            };
            const seen = document.createElement('script');
            seen.type = 'application/json';
            try { seen.textContent = JSON.stringify((() => {)" +
                                     probe + R"(})()).replaceAll('<', '\\u003c'); }
            catch (error) { seen.textContent = JSON.stringify({error: error.stack}); }
            document.documentElement.replaceChildren(seen);
            </script>)");
        // Chromium never ends with a sanitizer preloaded.
        const Finished browser = run_program(
            {"env", "--unset=LD_PRELOAD", "HOME=" + folder.string(),
             "DBUS_SESSION_BUS_ADDRESS=disabled:", "DBUS_SYSTEM_BUS_ADDRESS=disabled:", "chromium",
             "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
             "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=500,900",
             std::string("--blink-settings=preferredColorScheme=") + (is_dark ? "0" : "1"), "--dump-dom",
             "file://" + probed});
        const size_t start = browser.out.find('{');
        if (start == std::string::npos) {
            throw std::runtime_error("Chromium showed no page: " + browser.err);
        }
        json seen = json::parse(browser.out.substr(start, browser.out.rfind('}') + 1 - start));
        EXPECT_FALSE(seen.contains("error")) << seen;
        return seen;
    }

    static json splits_with(const std::string &verdict) {
        return {
            {"format", 1},
            {"summary", {{"proved", 0}, {"refuted", 0}, {"undecided", 0}}},
            {"splits", json::array({{{"schedule", "café"}, {"property", "covers"}, {"verdict", verdict}}})}};
    }

    static json pipelines_with(const json &faults) {
        json result =
            json::parse(R"({"format": 1, "engine": "stock", "command": {"status": 0, "timed_out": false},
            "summary": {"pipelines": 1, "accesses": 9, "proved": 9, "refuted": 0, "undecided": 0},
            "pipelines": [{"name": "blur", "accesses": 9, "proved": 9, "refuted": 0, "undecided": 0, "seconds": 0.5,
                           "assumptions": [], "overflows": [{"func": "f", "param": "p", "safe": {"min": "-3", "max": "7"}}]}]})");
        result["pipelines"][0]["faults"] = faults;
        return result;
    }

    static json fault_at(const json &lo, const json &hi, const std::string &value) {
        return {{"verdict", "refuted"},
                {"what", "a read"},
                {"claimed", {{"min", lo}, {"max", hi}}},
                {"value", value}};
    }

    static json check_with(const json &refuted, int status) {
        json result = json::parse(
            R"({"format": 1, "engine": "stock", "undecided": [], "refused": [], "enlarged": [], "lifted": [],
            "summary": {"seen": 3, "distinct": 2, "confirmed": 2, "looser": 0, "refuted": 0, "undecided": 0}})");
        result["command"] = {{"status", status}, {"timed_out", false}};
        result["refuted"] = refuted;
        return result;
    }

    std::string page = folder / "the päge.html";
};

TEST_F(ReportCommand, ShowsRealResults) {
    program = BOUNDSMITH_WITH_DRAFTS;
    const json faulty = run_json({"prove", "draft.needle"}, 1);
    program = BOUNDSMITH_PROGRAM;
    const json proved = run_json({"prove", "saturating_sub", "--type", "uint8"}, 0);
    const json audited = run_json({"audit", "saturating_sub", "--type", "uint8"}, 1);
    const json &witness = audited["rows"][0]["counterexample"];
    const std::string html =
        page_of({stored_campaign("night"), saved("1", audited.dump()), saved("2", proved.dump()),
                 saved("3", faulty.dump())});
    json seen = seen_in(html, R"(
        const seen = {tiles: all('.tile').map((tile) => tile.className), reached: texts('.card .reached'),
                      charts: texts('.chart figcaption'), tightness: texts('#tightness tbody tr'),
                      overflows: document.documentElement.scrollWidth > innerWidth, ink: getComputedStyle(document.body).color};
        open('saturating_sub at uint8; ours: proved; stock: refuted');
        Object.assign(seen, {source: texts('.own').join(''), query: texts('.query')[0], details: texts('dialog')[0]});
        all('input[type=checkbox]')[0].click();
        return {...seen, faulty: texts('.rules tbody tr:not([hidden]) th').sort()};)");
    EXPECT_THAT(
        seen["tiles"], ElementsAre("tile proved", "tile refuted", "tile refuted", "tile refuted", "tile"));
    EXPECT_THAT(seen["reached"],
                ElementsAre("reached " + faulty["rows"][0]["counterexample"]["value"].get<std::string>(),
                            "reached " + witness["value"].get<std::string>()));
    EXPECT_THAT(seen["source"].get<std::string>(),
                AllOf(HasSubstr(".name = \"saturating_sub\""), HasSubstr(".range ="),
                      testing::Not(HasSubstr("saturating_add"))));
    EXPECT_THAT(seen["details"].get<std::string>(), AllOf(HasSubstr("Time"), HasSubstr("Assumptions")));
    EXPECT_EQ(seen["query"], proved["rows"][0]["query"]["smtlib"]);
    EXPECT_THAT(run_program({"cvc5", "--lang=smt2"}, seen["query"]).out, testing::StartsWith("unsat"));
    EXPECT_THAT(seen["faulty"], ElementsAre("draft.needle", "saturating_sub"));
    EXPECT_THAT(seen["charts"], AllOf(testing::SizeIs(3), testing::Contains("Cases400")));
    EXPECT_THAT(seen["tightness"].get<std::vector<std::string>>(),
                testing::Contains(testing::MatchesRegex("shift_right100.0%[0-9.]+%[0-9]+ unsound")));
    EXPECT_EQ(seen["overflows"], false);
    EXPECT_EQ(seen["ink"], "rgb(29, 32, 37)");
}

TEST_F(ReportCommand, ShowsRealChecksOfAProgramAndOfASplit) {
    const std::string script = BOUNDSMITH_TESTS "/../examples/lookup.py";
    const json checked = run_json({"check", "--", BOUNDSMITH_PYTHON, script}, 1);
    const json proved = run_json({"check", "--pipeline", "--", BOUNDSMITH_PYTHON, script}, 1);
    const json split = run_json({"audit", "splits", "split(x, PredicateStores)"}, 1);
    const json &fault = proved["pipelines"][0]["faults"][0];
    json seen =
        seen_in(page_of({saved("1", checked.dump()), saved("2", proved.dump()), saved("3", split.dump())}),
                R"(return {tiles: all('.tile').map((tile) => tile.className), ends: texts('#programs .end'),
                   reached: texts('#programs .reached'), split: texts('#splits tbody tr')[0]};)");
    EXPECT_THAT(seen["tiles"], ElementsAre("tile refuted", "tile refuted", "tile refuted", "tile"));
    EXPECT_THAT(seen["ends"], testing::Contains("min " + fault["claimed"]["min"].get<std::string>()));
    EXPECT_THAT(seen["reached"], testing::Contains("reached " + fault["value"].get<std::string>()));
    EXPECT_THAT(seen["split"].get<std::string>(), AllOf(HasSubstr("refuted"), HasSubstr("promise_clamped")));
}

TEST_F(ReportCommand, DrawsEveryKindOfNumberAndKeepsNamesAsText) {
    const std::string markup = "</script><img src=x onerror=\"document.title='ran'\"><!--<script>{data}";
    json result = pipelines_with(
        {fault_at("18446744073709551613", "18446744073709551614", "18446744073709551615"),
         fault_at("-9223372036854775807", "9223372036854775807", "-9223372036854775808"),
         fault_at(nullptr, "-2", "-1"), fault_at("0.5", nullptr, "-1e-300"),
         fault_at("-1.7976931348623157e+308", "1.7976931348623157e+308", "inf"),
         fault_at("-8", "-64", "-8")});
    result["pipelines"][0]["name"] = markup;
    const json bound = {
        {"pass", markup},
        {"about", markup},
        {"claimed", markup},
        {"other", markup},
        {"counterexample",
         {{"expression", markup},
          {"failure", markup},
          {"operands", json::array()},
          {"claimed", {{"min", "0"}, {"max", "1"}}},
          {"value", "nan"},
          {"executed", true}}}};
    json seen = seen_in(
        page_of({saved("<img src=x>\xFF.json", result.dump()),
                 saved("check.json", check_with(json::array({bound}), 0).dump())}),
        R"(
        const sideOf = (figure) => {
            const [claim, dot] = all('.claim, .dot', figure).map((node) => node.getBoundingClientRect());
            return all('.empty', figure).length ? 'empty' : dot.right < claim.left ? 'below' : dot.left > claim.right ? 'above' : 'inside';
        };
        const spills = (figure) => all('.lane span', figure).some((label) =>
            label.getBoundingClientRect().left < figure.getBoundingClientRect().left || label.getBoundingClientRect().right > figure.getBoundingClientRect().right);
        return {sides: all('#programs .number-line').map(sideOf), captions: texts('.number-line figcaption'),
                open: all('.no-min, .no-max').map((node) => node.className), spills: all('.number-line').some(spills),
                images: all('img').length, title: document.title, ink: getComputedStyle(document.body).color,
                names: texts('#programs code'),
                expression: texts('.expression')[0]};)",
        true);
    EXPECT_THAT(seen["sides"], ElementsAre("above", "below", "above", "below", "above", "empty"));
    EXPECT_EQ(seen["captions"][0], "It reached nan, which is not on the line.");
    EXPECT_EQ(seen["captions"][1], "1 above the claimed maximum.");
    EXPECT_EQ(seen["captions"][2], "1 below the claimed minimum. Not to scale.");
    EXPECT_THAT(seen["open"], ElementsAre("claim no-min", "claim no-max"));
    EXPECT_EQ(seen["spills"], false);
    EXPECT_EQ(seen["images"], 0);
    EXPECT_EQ(seen["title"], "Boundsmith report");
    EXPECT_THAT(seen["names"], testing::Contains(markup));
    EXPECT_EQ(seen["expression"], markup);
    EXPECT_EQ(seen["ink"], "rgb(230, 232, 235)");
}

TEST_F(ReportCommand, NeverShowsWhatIsOpenAsAPass) {
    // Both are as the first release wrote them, with no query and no timeline.
    const std::string unknown =
        R"({"format": 1, "summary": {"proved": 0, "refuted": 0, "unknown": 1, "vacuous": 0},
        "assumptions": {"finite-floats": "No NaN."}, "supporting": [], "rows": [{"rule": "add", "type": "float32", "verdict": "unknown",
        "reason": "Z3 gave up", "counterexample": null, "file": "rules/arithmetic.cpp", "line": 1, "signatures": [],
        "assumptions": ["finite-floats"], "relies_on": [], "paths": 1, "queries": 2, "seconds": 1.5}]})";
    const std::string idle = R"({"format": 1, "devices": [], "seconds": 0, "cases": 0, "findings": [],
        "expressions": {"generated": 0, "checks": 0}, "pipelines": {"generated": 0, "run": 0, "runs": 0},
        "coverage": {"rules": {}, "paths": {}, "features": {}, "unreached": []}})";
    const json fault = {{"verdict", "undecided"}, {"what", "a write"}};
    json seen = seen_in(
        page_of({saved("prove", unknown), saved("fuzz", idle),
                 saved("splits", splits_with("a later verdict").dump()),
                 saved("check", check_with(json::array(), 139).dump()),
                 saved("pipelines", pipelines_with(json::array({fault})).dump())}),
        R"(
        open('add at float32; ours: unknown');
        return {tiles: all('.tile').map((tile) => tile.className), details: texts('dialog')[0], programs: texts('#programs')[0],
                passes: all('table .proved, table .holds, dialog .proved').length};)");
    const char *open = "tile undecided";
    EXPECT_THAT(seen["tiles"], ElementsAre(open, open, open, open, open, "tile"));
    EXPECT_EQ(seen["passes"], 0);
    EXPECT_THAT(
        seen["details"].get<std::string>(),
        AllOf(HasSubstr("Z3 gave up"), HasSubstr("1.5 s"), HasSubstr("No NaN."), HasSubstr("another version"),
              HasSubstr("boundsmith prove add --type float32 --export")));
    EXPECT_THAT(seen["programs"].get<std::string>(), AllOf(HasSubstr("status 139"), HasSubstr("[-3, 7]")));
}

TEST_F(ReportCommand, DrawsAnAccessBesideItsAllocation) {
    const std::string result =
        saved("run.json", R"json({"format": 1, "engine": "stock", "sanitize": "all", "queries": 9,
        "command": {"status": 0, "timed_out": false},
        "faults": [{"kind": "read outside", "message": "<i>m", "buffer": "f", "loops": [], "count": 1, "site": [3, 5, -2147483648],
                    "valid": [{"min": 0, "max": 9}, {"min": 0, "max": 9}, {"min": 0, "max": 3}],
                    "computed": [{"min": 0, "max": 4}, {"min": 0, "max": 9}, {"min": 0, "max": 3}]},
                   {"kind": "overflow", "message": "m", "buffer": "g", "loops": [], "count": 2}]})json");
    const json seen = seen_in(page_of({result}), R"(
        const [held, filled, struck] = all('.access rect').map((one) => one.getBoundingClientRect());
        return {pictures: all('.access').length, markup: all('#sanitizer i').length, failed: all('.tile.refuted').length,
                isAbove: struck.bottom < held.top && struck.height > 3, isPart: filled.right < held.right,
                isAcross: struck.left > filled.left && struck.right < filled.right};)");
    EXPECT_EQ(
        seen,
        json::parse(
            R"({"pictures": 1, "markup": 0, "failed": 1, "isAbove": true, "isPart": true, "isAcross": true})"));
}

TEST_F(ReportCommand, IsTheSameWhateverTheOrderLineEndsOrAddedKeys) {
    json result = splits_with("proved");
    const std::string plain = page_of({saved("é 1", result.dump()), saved("é 2", result.dump())});
    result["later"] = "NESTED";
    std::string text;
    for (const char letter : "\xEF\xBB\xBF" + result.dump(1)) {
        text += letter == '\n' ? "\r\n" : std::string(1, letter);
    }
    text.replace(text.find("\"NESTED\""), 8, std::string(100'000, '[') + std::string(100'000, ']'));
    EXPECT_TRUE(page_of({saved("é 2", text), saved("é 1", text), folder / "é 1"}) == plain);
    EXPECT_EQ(plain.find(folder.string()), std::string::npos);
}

TEST_F(ReportCommand, NamesWhatIsWrongAndLeavesThePageAlone) {
    write_file(page, "yesterday's");
    const std::string good = saved("good", splits_with("proved").dump());
    json damaged = splits_with("proved");
    damaged["splits"][0]["verdict"] = 1;
    fs::resize_file(saved("huge", ""), size_t{129} << 20U);
    const std::map<std::string, std::string> causes{
        {folder / "absent", "No such file"},
        {saved("empty", "\r\n"), "it is empty"},
        {saved("cut", read_file(good).substr(0, 40)), "it is not JSON, or is cut short"},
        {saved("list", "[1]"), "no format number"},
        {saved("newer", R"({"format": 2})"), "it has format 2, and this release reads format 1"},
        {saved("other", R"({"format": 1, "steps": []})"), "no result of prove, audit, check or fuzz"},
        {saved("damaged", damaged.dump()), "splits[0].verdict is not a string"},
        {folder / "huge", "past the limit"},
        {folder, "holds no campaign"},
        {stored_campaign("later", "PRAGMA user_version = 2;"), "it has format 2"},
        {stored_campaign("broken", "DROP TABLE timeline;"), "it is damaged"}};
    for (const auto &[source, cause] : causes) {
        expect_bad_input({"report", good, source, "--out", page}, cause);
    }
    EXPECT_EQ(read_file(page), "yesterday's");
    expect_bad_input({"report", good, "--out", good}, "is one of the results");
    expect_bad_input({"report", good, "--out", folder}, "is not a file");
    expect_bad_input({"report", good, "--out", folder / "absent/page.html"}, "no folder");
}

} // namespace
} // namespace boundsmith
