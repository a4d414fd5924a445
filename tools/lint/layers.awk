# The rules of tools/lint/layers. Reads the paths of the sources, one on each line.

BEGIN {
  # Lowest first. A folder includes only itself and lower ones.
  count = split("support td target analysis mc isa object sched ir opt legalize regalloc " \
                "backend front sim inspect report runtime plugin tools", layers, " ")
  for (i = 1; i <= count; i++)
    rank[layers[i]] = i

  # A public header belongs to the folder of its own name, or else to the one named here.
  owner["status"] = owner["allocator"] = "support"
  owner["query"] = owner["description"] = owner["database"] = "target"
  owner["occupancy"] = owner["memory"] = "analysis"
  owner["builder"] = owner["codegen"] = "ir"
  owner["llvm"] = owner["spirv"] = "front"
  owner["device"] = owner["image"] = "sim"
  owner["bundle"] = owner["check"] = owner["source_map"] = "inspect"
  owner["chart"] = "report"

  # The simulator judges the compiler, so it must share nothing with it.
  COMPILER = "^(ir|opt|legalize|regalloc|backend|front)$"

  # A family is a subfolder of any layer. simt holds what three of them share.
  FAMILY_FOLDER = "/(amdgcn|terascale|intel|nvidia|ptx|simt)/"
  SHARES_SIMT = "^(terascale|intel|nvidia)$"

  GENERIC = "^lib/(mc|sched|ir|opt|legalize|regalloc)/"
  FAMILY_WORD = "FEATURE_|FAMILY_(AMDGCN|TERASCALE|INTEL|NVIDIA)|AMD_|(gt|gputd)_has_feature|" \
                "target/properties[.]h|LEVEL_(NATIVE|MODELLED)"

  # The places whose job is to name the families, and why.
  names_families["^td/[^/]*[.]def$"] = "gathers the rows of every family into one table"
  names_families["^lib/target/"] = "answers queries from every family's description"
  names_families["^lib/backend/targets[.]c$"] = "chooses the back end"
  names_families["^lib/front/llvm/"] = "LLVM's intrinsics and attributes are each a family's"
  names_families["^lib/sim/(launch|program)[.]"] = "chooses the loader and the executor"
  names_families["^lib/sim/images/"] = "every family's images use AMDGCN's descriptors"
  names_families["^lib/inspect/"] = "reads each vendor's files"
  names_families["^lib/plugin/"] = "runs inside LLVM's back end for a family"

  # What a tool may include, beside its own folder, and why.
  TOOLS_SHARE = "^(include/gputd|lib/support|lib/report|tools/common)/"
  tool_uses["gputd", "lib/inspect/artifact.h"] = "demangles the names of kernels"
  tool_uses["gputd", "lib/object/simt/listing.h"] = "gputd verify reads and checks listings"
  tool_uses["gputd", "lib/runtime/settings.h"] = "gputd exec talks to the stand-ins"
  tool_uses["gputd", "lib/sim/arithmetic.h"] = "reads and prints halves"
  tool_uses["gputd", "lib/sim/launch.h"] = "makes and checks arguments from a kernel's metadata"
  tool_uses["gputd", "lib/target/subtarget.h"] = "reports a chip's fields, terms and sources"
  tool_uses["gputd-llc", "lib/runtime/clang/clang.h"] = "runs Clang as the OpenCL ICD does"
  tool_uses["common", "lib/backend/pipeline.h"] = "stops after a pass, and prints the IR"
  tool_uses["common", "lib/target/modes.h"] = "keeps the wave size and the modes of IR text"
}

function complain(place, problem) {
  print place ": error: " problem
  status = 1
}

function second_part(path,    parts) {
  split(path, parts, "[/.]")
  return parts[2]
}

function layer_of(path,    parts) {
  split(path, parts, "[/.]")
  if (parts[1] == "include")
    return parts[3] in owner ? owner[parts[3]] : parts[3]
  return parts[1] == "lib" ? parts[2] : parts[1]
}

function family_of(path) {
  return match(path, FAMILY_FOLDER) ? substr(path, RSTART + 1, RLENGTH - 2) : ""
}

function may_name_families(path,    pattern) {
  for (pattern in names_families)
    if (path ~ pattern)
      return 1
  return 0
}

function without_dots(path) {
  while (sub("/[.]/", "/", path) || sub("[^/.][^/]*/[.][.]/", "", path))
    continue
  return path
}

# The path of the file that `from` includes as `name`, or "" if it is not one of ours.
function resolve(from, name,    beside, parts) {
  beside = from
  sub("[^/]*$", "", beside)
  beside = without_dots(beside name)
  if (beside in is_source)
    return beside
  if (name in is_source)
    return name
  if (("tools/" name) in is_source)
    return "tools/" name
  split(name, parts, "/")
  if (parts[1] == "gputd")
    return "include/" name
  if (parts[1] == "td")
    return name
  return parts[1] in rank || ("lib/" name) in is_source ? without_dots("lib/" name) : ""
}

# Each of these returns what is wrong with including `to` in `from`, or "".

function tool_fault(from, to,    tool) {
  tool = second_part(from)
  if (to ~ TOOLS_SHARE || index(to, "tools/" tool "/") == 1 || (tool, to) in tool_uses)
    return ""
  return "tools/" tool " must not include " to
}

function layer_fault(from, to,    upper, lower) {
  upper = layer_of(from)
  lower = layer_of(to)
  if (!(lower in rank))
    return "tools/lint/layers does not know the layer \"" lower "\""
  if (rank[lower] > rank[upper] || (upper == "sim" && lower ~ COMPILER))
    return upper " must not depend on " lower
  if (upper == "td" && lower != "td" && to != "lib/support/util.h")
    return "td may include only td and support/util.h"
  if (from ~ "^lib/front/common/" && to !~ "^lib/front/common/" && lower != "support" &&
      to != "include/gputd/builder.h")
    return "front/common may include only support and <gputd/builder.h>"
  return ""
}

function family_fault(from, to,    own, other) {
  own = family_of(from)
  other = family_of(to)
  if (other == "" || other == own)
    return ""
  if (own == "")
    return may_name_families(from) ? "" : "shared code must not include the family " other
  if ((own == "simt" && other ~ SHARES_SIMT) || (other == "simt" && own ~ SHARES_SIMT))
    return ""
  return "the family " own " must not include the family " other
}

function include_fault(from, to,    fault) {
  if (layer_of(from) == "tools")
    return tool_fault(from, to)
  fault = layer_fault(from, to)
  return fault != "" ? fault : family_fault(from, to)
}

function check_line(path, place, line,    parts, included, fault) {
  if (path ~ GENERIC && match(line, FAMILY_WORD))
    complain(place, layer_of(path) " must know no family, but says " substr(line, RSTART, RLENGTH))
  if (line !~ /^[ \t]*#[ \t]*include[ \t]*["<]/)
    return
  split(line, parts, /["<>]/)
  included = resolve(path, parts[2])
  if (included != "" && (fault = include_fault(path, included)) != "")
    complain(place, fault)
}

function check_file(path,    line, number) {
  if (!(layer_of(path) in rank)) {
    complain(path, "tools/lint/layers does not know the layer \"" layer_of(path) "\"")
    return
  }
  if (path ~ GENERIC && family_of(path) != "")
    complain(path, layer_of(path) " must have no folder for a family")
  while ((getline line < path) > 0)
    check_line(path, path ":" (++number), line)
  close(path)
}

{
  sources[NR] = $0
  is_source[$0] = 1
}

END {
  if (!NR)
    complain("layers", "there are no sources to check")
  for (i = 1; i <= NR; i++)
    check_file(sources[i])
  exit status
}
