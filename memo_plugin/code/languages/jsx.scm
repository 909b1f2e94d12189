(jsx_attribute . (property_identifier) @key)
(jsx_closing_element) @comment
(jsx_text) @string
