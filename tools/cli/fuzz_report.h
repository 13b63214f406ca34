// What a campaign has come to, as text and as JSON.
#pragma once

#include "fuzz/campaign/store.h"

namespace boundsmith {

std::string status_line(const fuzz::Counts &counts, size_t causes);
std::string campaign_as_json(const std::filesystem::path &folder, const fuzz::Store &store);
void print_campaign(const std::filesystem::path &folder, const fuzz::Store &store, bool as_json);

} // namespace boundsmith
