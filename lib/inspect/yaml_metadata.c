#include "inspect/amd.h"
#include "inspect/lines.h"

#include <yaml.h>

static Bytes text_of(const yaml_node_t *node) {
  if (node->type != YAML_SCALAR_NODE)
    return (Bytes){0};
  return (Bytes){node->data.scalar.value, node->data.scalar.length};
}

static void read_scalar(AmdModule *module, Bytes key, const yaml_node_t *node) {
  Bytes value = text_of(node);
  if (!value.data)
    return;
  const char *rest = (const char *)value.data;
  uint32_t number;
  bool may_be_number = !spells(key, ".name");
  if (may_be_number && gt_take_decimal(&rest, &number) && !*rest)
    gt_amd_set_number(module, key, number);
  else if (may_be_number && (spells(value, "true") || spells(value, "false")))
    gt_amd_set_number(module, key, spells(value, "true"));
  else
    gt_amd_set_string(module, key, value);
}

static void require_type(const AmdModule *module, const yaml_node_t *node, yaml_node_type_t type) {
  if (!node || node->type != type)
    gt_refuse(module->artifact, "the .amdgpu_metadata block does not have the AMDHSA layout");
}

#define FOR_EACH(type, item, stack)                                                                \
  for (const type *item = (stack).start; item < (stack).top; item++)

static void read_kernel(AmdModule *module, yaml_document_t *document, const yaml_node_t *kernel) {
  require_type(module, kernel, YAML_MAPPING_NODE);
  gt_amd_list_kernel(module);
  FOR_EACH(yaml_node_pair_t, pair, kernel->data.mapping.pairs) {
    Bytes key = text_of(yaml_document_get_node(document, pair->key));
    const yaml_node_t *value = yaml_document_get_node(document, pair->value);
    read_scalar(module, key, value);
    if (value->type != YAML_SEQUENCE_NODE)
      continue;
    FOR_EACH(yaml_node_item_t, item, value->data.sequence.items) {
      read_scalar(module, key, yaml_document_get_node(document, *item));
    }
  }
}

static void read_document(AmdModule *module, yaml_document_t *document) {
  const yaml_node_t *root = yaml_document_get_root_node(document);
  require_type(module, root, YAML_MAPPING_NODE);
  FOR_EACH(yaml_node_pair_t, pair, root->data.mapping.pairs) {
    Bytes key = text_of(yaml_document_get_node(document, pair->key));
    const yaml_node_t *value = yaml_document_get_node(document, pair->value);
    if (spells(key, "amdhsa.target") && !module->target) {
      require_type(module, value, YAML_SCALAR_NODE);
      gt_amd_set_target(module, text_of(value));
    } else if (spells(key, "amdhsa.kernels")) {
      require_type(module, value, YAML_SEQUENCE_NODE);
      FOR_EACH(yaml_node_item_t, item, value->data.sequence.items) {
        read_kernel(module, document, yaml_document_get_node(document, *item));
      }
    }
  }
}

static void delete_parser(void *parser) {
  yaml_parser_delete(parser);
}

static void delete_document(void *document) {
  yaml_document_delete(document);
}

void gt_amd_read_yaml(AmdModule *module, const Text *text, size_t first_line) {
  gputd_artifact *artifact = module->artifact;
  yaml_parser_t *parser = NEW(&artifact->arena, yaml_parser_t);
  yaml_document_t *document = NEW(&artifact->arena, yaml_document_t);
  gt_hold(artifact, yaml_parser_initialize(parser) ? parser : NULL, delete_parser);
  yaml_parser_set_input_string(parser, (const unsigned char *)text->data, text->length);
  if (!yaml_parser_load(parser, document))
    gt_refuse(artifact, "line %zu: the metadata is not YAML: %s",
              first_line + parser->problem_mark.line,
              parser->problem ? parser->problem : "out of memory");
  read_document(module, gt_hold(artifact, document, delete_document));
  gt_release_last(artifact);
  gt_release_last(artifact);
}
