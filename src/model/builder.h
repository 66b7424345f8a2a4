/* builder.h - making the model in memory, for the products that compile to it.
 *
 * Everything lives in the repository's arena, and borrows the text that it is given. An object is in its folder from
 * the moment it is made, and may be changed until the job is checked. Settings go on with pst_build_set, by their
 * PowerCenter names. The address of a field, a port or an instance lasts until the next of its kind is added.
 *
 *     pst_builder builder = pst_build_folder(&repository, "sales", "plan.yaml");
 *     pst_definition *source = pst_build_definition(&builder, PST_OBJECT_SOURCE, "orders", "Flat File");
 *     pst_build_field(&builder, source, "ID", type);
 *     pst_mapping *mapping = pst_build_mapping(&builder, "m_orders");
 *     pst_transformation *qualifier = pst_build_source(&builder, mapping, source, "SQ_orders");
 *     pst_build_target(&builder, mapping, target);
 *     pst_build_link(&builder, mapping, qualifier->name, "ID", target->name, "ID");
 *     pst_build_session(&builder, pst_build_workflow(&builder, "wf_orders"), "s_orders", mapping);
 */
#pragma once

#include "model/repository.h"
#include "value/type.h"

typedef struct {
    pst_arena *arena;
    pst_folder *folder;
} pst_builder;

/* file is what messages call its origin. */
pst_builder pst_build_folder(pst_repository *repository, const char *name, const char *file);
void pst_build_set(const pst_builder *builder, pst_settings *settings, const char *name, const char *value);

/* database_type is Flat File, XML, PWX_SEQ_NRDB2, or any other for a table. */
pst_definition *pst_build_definition(const pst_builder *builder, pst_object_kind kind, const char *name,
                                     const char *database_type);
pst_field *pst_build_field(const pst_builder *builder, pst_definition *definition, const char *name, pst_type type);

pst_mapping *pst_build_mapping(const pst_builder *builder, const char *name);
/* With its instance, of the same name. */
pst_transformation *pst_build_transformation(const pst_builder *builder, pst_mapping *mapping, const char *type,
                                             const char *name);
/* flags is a set of pst_port_flag. */
pst_port *pst_build_port(const pst_builder *builder, pst_transformation *transformation, const char *name,
                         pst_type type, unsigned flags);
/* An instance under the definition's name, linked to a qualifier that has a port for each field. Returns that. */
pst_transformation *pst_build_source(const pst_builder *builder, pst_mapping *mapping, const pst_definition *source,
                                     const char *qualifier_name);
/* An instance under the definition's name, which must differ from those of the mapping's other instances. */
pst_instance *pst_build_target(const pst_builder *builder, pst_mapping *mapping, const pst_definition *target);
/* An instance of a mapplet of any folder. */
void pst_build_mapplet(const pst_builder *builder, pst_mapping *mapping, const pst_mapping *mapplet, const char *name);
/* Between instances that are there already. */
void pst_build_link(const pst_builder *builder, pst_mapping *mapping, const char *from_instance, const char *from_port,
                    const char *to_instance, const char *to_port);

/* With a Start task. */
pst_workflow *pst_build_workflow(const pst_builder *builder, const char *name);
/* A task that follows Start, and fails its workflow when it fails or does not run. */
pst_session *pst_build_session(const pst_builder *builder, pst_workflow *workflow, const char *name,
                               const pst_mapping *mapping);
/* The later session runs only once the earlier has succeeded. */
void pst_build_order(const pst_builder *builder, pst_workflow *workflow, const char *earlier, const char *later);
/* The session's own settings for an instance, such as those of a reader, or one inside a mapplet. */
pst_settings *pst_build_changes(const pst_builder *builder, pst_session *session, const char *instance);
/* Names the connection of a target, or of a source's qualifier. */
void pst_build_connection(const pst_builder *builder, pst_session *session, const char *instance, bool is_target,
                          const char *connection);
