// For a property whose every case compiles a pipeline.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace boundsmith {

// It gets one case for each `rarity` that a quick property gets.
template <class Property>
void check_slow_property(int rarity, Property property) {
    rc::detail::TestParams parameters = rc::detail::configuration().testParams;
    parameters.maxSuccess = std::max(parameters.maxSuccess / rarity, 1);
    const rc::detail::TestResult result =
        rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters);
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

} // namespace boundsmith
