(class_specifier name: (type_identifier) @name body: (_)) @definition.class
(class_specifier name: (type_identifier) @name (base_class_clause) @bases)
(struct_specifier name: (type_identifier) @name (base_class_clause) @bases)
(namespace_definition name: (namespace_identifier) @name) @definition.namespace
(alias_declaration name: (_) @name type: (_) @type) @definition.type
(function_definition type: (_)? @type declarator: [
  (function_declarator declarator: (field_identifier) @name)
  (_ (function_declarator declarator: (field_identifier) @name))]) @definition.method
(function_definition type: (_)? @type declarator: [
  (function_declarator declarator: (qualified_identifier scope: (_) @owner name: (identifier) @name))
  (_ (function_declarator declarator: (qualified_identifier scope: (_) @owner name: (identifier) @name)))])
  @definition.method
(field_declaration type: (_) @type declarator: [
  (function_declarator declarator: (field_identifier) @name)
  (_ (function_declarator declarator: (field_identifier) @name))]) @definition.method @mark.prototype

(for_range_loop type: (_) @type declarator: [(identifier) @local (_ (identifier) @local)])

[(lambda_expression) (for_range_loop)] @scope
(qualified_identifier) @access
[(for_range_loop) (catch_clause)] @branch
