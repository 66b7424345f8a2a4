/* The property table: the layout of flat files, sources with their readers, and targets with their writers. */
#include "model/property_table.h"

#define LAYOUT PST_OF_FLAT_FILE
#define READER PST_OF_FILE_READER
#define WRITER PST_OF_FILE_WRITER
#define ANY_WRITER (PST_OF_FILE_WRITER | PST_OF_XML_WRITER)
#define ANY_FILE (READER | WRITER | PST_OF_FILE_LOOKUP)
/* A relational Lookup and an XML source carry these too, unused. */
#define FORMATS (PST_OF_FLAT_FILE | PST_OF_LOOKUP | PST_OF_SOURCE | PST_OF_TARGET)

#define BECAUSE_APPLICATION "It concerns application sources."

/* clang-format off */
static const pst_property flat_file[] = {
    HONOURED("DELIMITED", "delimited", LAYOUT, FLAG, "YES", "NO is fixed width."),
    HONOURED("CODEPAGE", "code_page", LAYOUT, NAME, "UTF-8", "The file's encoding, such as MS1252. Unused in ASCII mode."),
    HONOURED("DELIMITERS", "delimiter", LAYOUT, TEXT, ",",
             "A backslash and three octal digits is one character: \\011 is a tab. Only the first is written."),
    HONOURED("MULTIDELIMITERSASAND", "delimiters_as_one_string", LAYOUT, FLAG, "NO",
             "Only the whole sequence of DELIMITERS separates fields."),
    HONOURED("CONSECDELIMITERSASONE", "merge_delimiters", LAYOUT, FLAG, "NO", "A run of delimiters counts once."),
    CHOICE("QUOTE_CHARACTER", "quote", LAYOUT, "NONE", "NONE|DOUBLE|SINGLE", NULL, "On writing, every string is quoted."),
    HONOURED("ESCAPE_CHARACTER", "escape", LAYOUT, TEXT, "", "On reading, makes the next delimiter or quote data."),
    HONOURED("KEEPESCAPECHAR", "keep_escape", LAYOUT, FLAG, "NO", "The escape character stays in the value."),
    HONOURED("ROWDELIMITER", "row_delimiter", LAYOUT, COUNT, "0", "A character code; 0 is the line break."),
    HONOURED("SKIPROWS", "skip_rows", LAYOUT, COUNT, "0", "Rows to skip at the start of each file that is read."),
    HONOURED("NULL_CHARACTER", "null_character", LAYOUT, NAME, "*", "Stands for NULL in a fixed-width field."),
    CHOICE("NULLCHARTYPE", "null_character_type", LAYOUT, "ASCII", "ASCII|BINARY", NULL,
           "With BINARY, NULL_CHARACTER is the number of a byte."),
    HONOURED("REPEATABLE", "repeat_null_character", LAYOUT, FLAG, "NO", "The null character fills the field."),
    HONOURED("LINESEQUENTIAL", "line_sequential", LAYOUT, FLAG, "NO", "A fixed-width record ends at a line break."),
    HONOURED("PADBYTES", "bytes_between_records", LAYOUT, COUNT, "1", "Bytes to skip after a fixed-width record."),
    HONOURED("STRIPTRAILINGBLANKS", "strip_trailing_blanks", LAYOUT, FLAG, "NO", "Trims fixed-width strings on reading."),
    REFUSED("SHIFTSENSITIVEDATA", "shift_sensitive", LAYOUT, FLAG, "NO", "shift-sensitive fixed-width data"),
    HONOURED("Datetime Format", "date_format", FORMATS, NAME, "A  19 mm/dd/yyyy hh24:mi:ss",
             "A or F (adjusted or fixed), a width and a format, for date fields that have none of their own. ISO is ISO 8601."),
    CHOICE("Thousand Separator", "thousands_separator", FORMATS, "None", "None|,|.", NULL, "For number fields."),
    CHOICE("Decimal Separator", "decimal_separator", FORMATS, ".", ".|,", NULL, "For number fields."),
    CHOICE("Line Endings", "line_endings", LAYOUT | PST_OF_TARGET, "System default", "System default|Unix|Windows", NULL,
           "A written row ends with CR LF for Windows, and otherwise with LF."),
    HONOURED("Codepage Parameter", "code_page_parameter", READER | WRITER | PST_OF_FILE_LOOKUP, TEXT, "",
             "When it is not empty, it replaces CODEPAGE."),
    HONOURED("Plain Header", "header", ANY_FILE, FLAG, "NO",
             "Penstock's own: a row of names comes first, and columns are found by their names in it."),
    HONOURED("Standard Quoting", "standard_quoting", ANY_FILE, FLAG, "NO",
             "Penstock's own: as in RFC 4180, quotes may hold line breaks, and are written only where needed."),
    HONOURED("Compression By Name", "compression_by_name", ANY_FILE, FLAG, "NO",
             "Penstock's own: a file whose name ends in .gz or .zst is compressed."),
    HONOURED("Strict Rows", "strict", READER | PST_OF_FILE_LOOKUP, FLAG, "NO",
             "Penstock's own: a row that would be cut, padded or rounded is an error, and empty rows are left out."),
    HONOURED("Trim Fields", "trim", READER | PST_OF_FILE_LOOKUP, FLAG, "NO",
             "Penstock's own: delimited fields lose the blanks around them."),
    HONOURED("Null Text", "null_text", READER | PST_OF_FILE_LOOKUP, TEXT, "",
             "Penstock's own: a delimited field with just this text is NULL, as an empty one is."),
};

static const pst_property source[] = {
    HONOURED("Reader", "reader", PST_OF_SOURCE, NAME, "",
             "Picks the connector, such as File Reader. By default the session's, or that of the database type."),
    HONOURED("Source file directory", "source_directory", READER, TEXT, "$PMSourceFileDir", "The file's folder."),
    HONOURED("Source filename", "source_file", READER, NAME, "", "By default the definition's name and .dat."),
    CHOICE("Source filetype", "source_file_type", READER, "Direct", "Direct|Indirect", NULL,
           "An indirect file lists the files to read."),
    CHOICE("Input Type", "input_type", READER, "File", "File|Command", NULL, "Where the rows come from."),
    HONOURED("File Reader Truncate String Null", "cut_at_nul", READER | PST_OF_FILE_LOOKUP, FLAG, "NO",
             "A NUL byte ends a string. Otherwise it is a row error."),
    HONOURED("Add Currently Processed Flat File Name Port", "add_file_name", PST_OF_SOURCE | LAYOUT, FLAG, "NO",
             "The field CurrentlyProcessedFileName holds the name of the row's file."),
    HONOURED("Command", "command", READER | WRITER, EXPRESSION, "", "The shell command that gives or takes the rows."),
    CHOICE("Command Type", "command_type", READER, "Command Generating Data",
           "Command Generating Data|Command Generating File List", NULL, "What the command prints."),
    HONOURED("File Path", "hdfs_path", READER, TEXT, "", "The HDFS Flat File Reader's file or folder, on its connection."),
    NO_EFFECT("Is Staged", READER | WRITER, "Files on HDFS are streamed when read, and always staged when written."),
    NO_EFFECT("Staged File Name", READER | WRITER, "A staged file is a scratch file without a name."),
NO_EFFECT("Concurrent read partitioning", READER, "The rows of a file always keep their order."),
    HONOURED("Owner Name", "owner", PST_OF_SOURCE, TEXT, "", "The schema of the table in the default query."),
    HONOURED("Source Table Name", "table", PST_OF_SOURCE, TEXT, "", "The table of the default query, in place of the definition's name."),
    NO_EFFECT("Base Table Name", PST_OF_SOURCE, BECAUSE_APPLICATION),
    NO_EFFECT("Search Specification", PST_OF_SOURCE, BECAUSE_APPLICATION),
    NO_EFFECT("Sort Specification", PST_OF_SOURCE, BECAUSE_APPLICATION),
    NO_EFFECT("Source TimeStamp", PST_OF_SOURCE, BECAUSE_APPLICATION),
    NO_EFFECT("Add Currently Processed XML File Name Port", PST_OF_SOURCE, "The column that it adds is in the definition, and is filled."),
    NO_EFFECT("IBMCOMP", PST_OF_SOURCE, "It decides the lengths of COMP fields, which the export states."),
    HONOURED("Record Descriptor Words", "record_descriptor_words", READER, FLAG, "NO",
             "Penstock's own: each record of a COBOL source starts with its length, as with RECFM=VB."),
};

static const pst_property target[] = {
    HONOURED("Writer", "writer", PST_OF_TARGET, NAME, "",
             "Picks the connector. With File Writer, a relational definition is written as a fixed-width file."),
    HONOURED("Output file directory", "output_directory", ANY_WRITER, TEXT, "$PMTargetFileDir", "The file's folder."),
    HONOURED("Output filename", "output_file", ANY_WRITER, NAME, "", "By default the instance's name and .out."),
    HONOURED("Reject file directory", "reject_directory", WRITER | PST_OF_TARGET, TEXT, "$PMBadFileDir",
             "The reject file's folder."),
    HONOURED("Reject filename", "reject_file", WRITER | PST_OF_TARGET, NAME, "", "By default the instance's name and .bad."),
    HONOURED("Output File Path", "hdfs_output_path", WRITER, TEXT, "", "The HDFS Flat File Writer's file, on its connection."),
    REFUSED("Reject File Path", "hdfs_reject_path", WRITER, NAME, "", "Reject files stay on this machine; see Reject filename."),
    NO_EFFECT("Merge File Path", WRITER, "A Merge Type is refused on HDFS."),
    REFUSED("Generate And Load Hive Table", "load_hive_table", WRITER, FLAG, "NO", "A file is not made into a table; the Relational Writer loads Hive."),
    NO_EFFECT("Hive Table Name", WRITER, "It belongs to Generate And Load Hive Table."),
    NO_EFFECT("Overwrite Hive Table", WRITER, "It belongs to Generate And Load Hive Table."),
    NO_EFFECT("Externally Managed Hive Table", WRITER, "It belongs to Generate And Load Hive Table."),
HONOURED("Row Separator", "row_separator", WRITER, COUNT, "0",
             "Penstock's own: the code of an ASCII character that ends each row. With 0, Line Endings decides."),
    HONOURED("Append if Exists", "append", WRITER, FLAG, "NO", "The rows follow the file's old content."),
    {.name = "Create Target Directory", .alias = "Create Directory if Not Exists", .yaml_name = "create_directory",
     .owners = ANY_WRITER, .type = PST_PROPERTY_FLAG, .default_value = "NO",
     .note = "Makes a missing folder. Folders under the root or --target-dir are always made."},
    CHOICE("Header Options", "header_options", WRITER, "No Header", "No Header|Output Field Names|Use header command output", NULL,
           "The header is # and the names of the fields, or what Header Command prints."),
    CHOICE("Output Type", "output_type", WRITER, "File", "File|Command", NULL, "Where the rows go."),
    HONOURED("Header Command", "header_command", WRITER, EXPRESSION, "", "See Header Options."),
    HONOURED("Footer Command", "footer_command", WRITER, EXPRESSION, "", "What it prints follows the rows."),
    CHOICE("Merge Type", "merge_type", WRITER, "No Merge", "No Merge|Sequential Merge|Concurrent Merge|File List", NULL,
           "The merge file holds the partitions' rows in order, beside their own files or in their place, or lists those."),
    HONOURED("Merge File Directory", "merge_directory", WRITER, TEXT, "$PMTargetFileDir", "The merge file's folder."),
    HONOURED("Merge File Name", "merge_file", WRITER, NAME, "", "By default the instance's name and .out."),
    HONOURED("Reject Truncated/Overflow Rows", "reject_cut_rows", PST_OF_TARGET, FLAG, "NO",
             "A row with a value that is too long or too large for its column goes to the reject file."),
    HONOURED("Merge Command", "merge_command", WRITER, EXPRESSION, "",
             "With Output Type Command, it takes the merged rows of all partitions."),
};
/* clang-format on */

AREA(pst_flat_file_area, "Flat file layout", flat_file);
AREA(pst_source_area, "Source and file reader", source);
AREA(pst_target_area, "Target and file writer", target);
