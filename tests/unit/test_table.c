#include "hdf5/h5.h"
#include "scratch_file.h"
#include "table/table.h"

typedef struct {
  const char *text, *columns;
  const char *expected; /* "names: rows", or words of the message */
} example;

static void show(const rc_table *table, char *text, size_t size) {
  FILE *stream = fmemopen(text, size, "w");
  for (int i = 0; table->names && i < table->columns; i++)
    fprintf(stream, "%s%s", table->names[i], i + 1 < table->columns ? "," : ": ");
  for (size_t i = 0; i < table->rows * table->columns; i++)
    fprintf(stream, "%s%.10g", !i ? "" : i % table->columns ? " " : " / ", table->values[i]);
  fclose(stream);
}

static void assert_reads(const char *path, const char *columns, const char *expected) {
  RC_SCOPED(rc_table_release) rc_table table = {0};
  char shown[256];
  if (rc_table_read(path, columns, &table) != RC_OK)
    fail_msg("%s, not %s", rc_error_message(), expected);
  show(&table, shown, sizeof shown);
  assert_string_equal(shown, expected);
}

static void every_way_of_saving_gives_the_same_table(void **state) {
  (void)state;
  static const char *const texts[] = {
      "x,y\n1.5,-2\n3,4e-1\n",
      "x,y\r1.5,-2\r3,0.4",
      "\xEF\xBB\xBFx,y\r\n1.5,-2\r\n3,0.4\r\n\r\n",
      "x,y\r\r\n1.5,-2\r\r\n3,0.4\r\r\n",
      "x;y\n1,5;-2\n3;0,4\n",
      "sep=;\nx;y;\n1,5;-2;\n3;0,4;\n",
      "x\ty\n1,5\t-2\n3\t0,4\n",
      "x\t\ty\n1.5\t-2\n3\t\t\t.4\n",
      "   x     y\n 1,5    -2 \n   3   0,4\n",
      "x, y\n+1.5, \u22122\n3.,\t4.0D-01\n",
      "\"x\",\"y\"\n\"1,5\",\"-2\"\n\"3\",\"0,4\"\n",
      "'x' 'y'\n1.5 -2\n3 0.4\n",
      "Run 7, second try\nRate,100\n\nx,y\n1.5,-2\n,\n\n3,0.4\n",
      "Title,,\n,,\n,x,y\n,1.5,-2\n,3,0.4\n",
      "x,y\n(s),[mV]\n1.5,-2\n3,0.4\n",
      "# made by NumPy\n# x y\n1.5 -2 # first\n% aside\n3 0.4\n",
  };
  for (int i = 0; i < RC_COUNT(texts); i++) {
    assert_reads(save(texts[i]), NULL, "x,y: 1.5 -2 / 3 0.4");
    assert_reads(scratch_path, "Y, x", "y,x: -2 1.5 / 0.4 3");
  }
}

static void other_shapes_are_read(void **state) {
  (void)state;
  static const example examples[] = {
      {"7", "", "7"},
      {"-1 2 3\n", NULL, "-1 2 3"},
      {" 86 \n141\n\n\n", NULL, "86 / 141"},
      {"Laser of 1990\n\nChannel 1\n\n5\n6\n", NULL, "Channel 1: 5 / 6"},
      {"O2\n5\n6\n", NULL, "O2: 5 / 6"},
      {"Na\n5\n6\n", NULL, "Na: 5 / 6"},
      {"1,144\n2,36\n3,16\n", NULL, "1 144 / 2 36 / 3 16"},
      {"a,b\n5,3\n2,7\n5,05\n", NULL, "a,b: 5 3 / 2 7 / 5 5"},
      {"5,3\n2,7\n5,5\n", "2", "3 / 7 / 5"},
      {"x\n5,3\n2,7\n5,5\n", NULL, "x: 5.3 / 2.7 / 5.5"},
      {"5,3\n2,05\n5,5\n", NULL, "5.3 / 2.05 / 5.5"},
      {"5,3\n2\n5,5\n", NULL, "5.3 / 2 / 5.5"},
      {"Run 7, again\n\n1 203,74\n2 220,77\n", "2", "203.74 / 220.77"},
      {"Run 7, again\nid x\nann 203,74\nbob 220,77\n", "2", "x: 203.74 / 220.77"},
      {"a,b\n\n1,144\n2,36\n", NULL, "a,b: 1 144 / 2 36"},
      {"1;1,250\n2;2,500\n", NULL, "1 1.25 / 2 2.5"},
      {"Some title\n1 2 3\n4 5 6\n", NULL, "1 2 3 / 4 5 6"},
      {"date,flow\n5 Jan 2020,3\n6 Jan 2020,4\n", "flow", "flow: 3 / 4"},
      {"2020-01-01 12:00;1,5\n2020-01-01 13:00;2,5\n", "2", "1.5 / 2.5"},
      {"site,v,note\n\"a, \"\"b\"\"\",1,\nc,2,dry\n", "v", "v: 1 / 2"},
      {"Where,,What\ndate,site,v\n2020-01-01,a,1\n2020-01-02,b,2\n", "v", "v: 1 / 2"},
      {"t,v\ns,mV\n1,2\n3,4\n", "v", "v: 2 / 4"},
      {"\"x\" \"y\"\n\"1\" 5 6\n\"2\" 7 8\n", "y", "y: 6 / 8"},
      {"a,b\n1,\n2,NaN\n3,4\n", "a", "a: 1 / 2 / 3"},
      {"n,v\na,1\nb,7\nc,2\nd,9\ne,4\nf,5\ng,3\n", "v", "v: 1 / 7 / 2 / 9 / 4 / 5 / 3"},
      {"Monat Wert\nJan 19,5\nFeb 18,25\n", "Wert", "Wert: 19.5 / 18.25"},
      {"t,T\n1,2\n", "T", "T: 2"},
      {"Day Number,\"a, b\"\n1,2\n", "\"a, b\", day number", "a, b,Day Number: 2 1"},
      {"\xB5m;b\n1;2\n", NULL, "?m,b: 1 2"},
  };
  for (int i = 0; i < RC_COUNT(examples); i++)
    assert_reads(save(examples[i].text), examples[i].columns, examples[i].expected);
}

static void faults_are_named_with_their_line(void **state) {
  (void)state;
  static const example examples[] = {
      {"", NULL, "is empty"},
      {"x,y\n", NULL, "no rows of numbers"},
      {"x,y\n1,2\n3,\n", NULL, "in:3: column 2 (y) has a gap"},
      {"x\ty\tz\n1\t\t3\n4\t5\t6\n", NULL, "in:2: column 2 (y) has a gap"},
      {"x,y\r1,2\r3,NaN\r", NULL, "in:3: column 2 (y) has 'NaN', a missing"},
      {"1 2\n3 1e999\n", NULL, "in:2: column 2 has '1e999', which is not a finite"},
      {"1 2\n3 0x10\n", NULL, "in:2: column 2 has '0x10'"},
      {"1 2\n3 4\n5\n", NULL, "in:3: the row has 1 cell"},
      {"1\n3 4\n5 6\n", NULL, "in:1: the row has 1 cell"},
      {"1 2 3\n3 4\n5 6\n", NULL, "in:1: the row has 3 cells"},
      {"x,y\n1,5,2,5\n3,5,4,5\n", NULL, "in:1: the header has 2 names, but the rows have 4"},
      {"1,2\n3,4\nx,y\n5,6\n", NULL, "in:3:"},
      {"1\n2\n\n3\n", NULL, "in:3: a blank line within a single column"},
      {"x\n\"\"\n2\n3\n", NULL, "in:2: column 1 (x) has a gap"},
      {"1\n#N/A\n3\n", NULL, "in:2: column 1 has '#N/A'"},
      {"1.x,2\n3,4\n5,6\n", NULL, "in:1: column 1 has '1.x'"},
      {"O.5\n1.5\n2.5\n", NULL, "in:1:"},
      {"l44\n36\n16\n", NULL, "in:1:"},
      {"nan\n36\n16\n", NULL, "in:1:"},
      {"x\n#DIV/0!\n36\n16\n", NULL, "in:2:"},
      {"x\nabout 50\n36\n16\n", NULL, "in:2:"},
      {"x\nbroken\n36\n16\n", NULL, "in:2:"},
      {"name,v\nann,lost\nbob,2\ncy,3\n", "2", "in:2:"},
      {"ann,1x\nbob,2\ncy,3\n", "2", "in:1:"},
      {"name,v\nann,1\nbob,2\nTotal,3\n", "v", "in:4: the row 'Total' looks like a summary"},
      {"a,b,c\n1,\"two\nlines\",3\n4,x,\n7,y,8\n", "c", "in:4: column 3 (c) has a gap"},
      {"5,3\n2,7\n5,5\n", NULL, "may be two columns, or one number"},
      {"2020-01-01 1,5\n2020-01-02 2,5\n", "2", "may be separators or decimal commas"},
      {"Run 7, again\n\n2020-01-01 1,5\n2020-01-02 2,5\n", "2", "separators or decimal commas"},
      {"a,b\n\n5,03\n2,7\n5,5\n", NULL, "may be two columns, or one number"},
      {"1\t14,086\n2\t900\n", NULL, "in:1: the ',' in '14,086' may mark decimals or thousands"},
      {"1;14.086\n2;900\n", NULL, "may mark decimals or thousands"},
      {"1.5;2\n3,5;4\n", NULL, "in:2: '3,5' and '1.5' on line 1 have different decimal marks"},
      {"v\n2.295,22\n2.301,50\n995,10\n", "v",
       "in:2: column 1 (v) has '2.295,22', which has thousands"},
      {"v\n2 295,22\n2 301,50\n", NULL, "thousands marks"},
      {"d;v\n1.1.19;2 295,22\n2.1.19;2 301,50\n", "v", "thousands marks"},
      {"d,v\n1.1.19,\"2,295.22\"\n2.1.19,\"2,301.50\"\n", "v", "thousands marks"},
      {"d,v\n1.1.19,2,295.22\n2.1.19,2,301.50\n", "v", "thousands marks"},
      {"d,v\n1.1.19,1\n2.1.19,2\n3.1.19,lost\n", "v", "in:4:"},
      {"v\nabout 2.5\n3\n4\n", "v", "in:2:"},
      {"1\n2\n3\n4\n5\n6\nv\n7\n8\n", "v", "there is no header"},
      {"v\n1.5\n2\n3\n2.2,mean\n", "v", "in:5: the row 'mean'"},
      {"d,v\nMon,1\nTue,2\nst dev,0.7\n", "v", "in:4: the row 'st dev'"},
      {"Height 12 m\nann 1\nbob 2\ncy 3\n", "2", "in:1: it may be a row or a note"},
      {"ann,1\nbob,2\ncy,3\nHeight,12,m\n\n", "2", "in:4: it may be a row or a note"},
      {"Airline passengers\nJan 1990,112\nFeb 1990,118\n", "2", "separators or decimal commas"},
      {"Cases reported\nWeek 7,112\nWeek 8,118\n", "2", "separators or decimal commas"},
      {"n,v\na,1\nb,7\nc,2\nd,9\ne,4\nf,5\nGesamt,28\n", "v", "in:8: the rows seem to end in a"},
      {"n,v\na,1\nb,7\nc,2\nd,9\ne,4\nf,5\nhaut,9\nmoyenne,4.67\n", "v", "in:9: the rows seem"},
      {"n,v\nam,1\npm,7\nam,2\npm,9\nam,4\npm,5\nRange,8\n", "v", "in:8: the rows seem to end"},
      {"n,v\na,1.125\nb,7.5\nc,2.25\nd,9.1\ne,4.371\nf,5.113\nall,4.9\n", "v",
       "in:8: the rows seem"},
      {"m,v\nJan 90,1\nFeb 90,7\nMar 90,2\nApr 90,9\nMay 90,4\nAnno 90,23\n", "v",
       "in:7: the rows"},
      {"d,v\n2019-01-01,1\n2019-01-02,2\n2019-01-03,2,5\n2019-01-04,3\n", "v",
       "in:4: the row has 3"},
      {"1\n2\n3\nmean\n2\n", NULL, "in:4:"},
      {",x\n0,5\n1,6\n", NULL, "column 1 has no name"},
      {"time,flow\n1,2\n", "flw", "no column 'flw'; did you mean 'flow'?"},
      {"1 2\n", "flow", "there is no header"},
      {"1 2\n", "3", "the columns are 1 to 2"},
      {"1 2\n", "0", "the columns are 1 to 2"},
      {"a b\n1 2\n", "1, a", "chosen twice"},
      {"a a\n1 2\n", "a", "both named"},
  };
  for (int i = 0; i < RC_COUNT(examples); i++) {
    rc_table table;
    if (rc_table_read(save(examples[i].text), examples[i].columns, &table) == RC_OK)
      fail_msg("this was read:\n%s", examples[i].text);
    assert_refused(rc_table_read(scratch_path, examples[i].columns, &table), examples[i].expected);
  }
}

static void preambles_footers_and_remarks_are_no_rows(void **state) {
  (void)state;
  static const example examples[] = {
      /* The last member is what the note says. */
      {"d,v\n2019-01-01,1.5\n2019-01-02,2\n2019-01-03,3\nMittel,2.2\n25%,1\nQ3,2\n\nSource: us, "
       "2020\n",
       "v", "line 5 ('Mittel,2.2') starts a footer of 4 lines"},
      {"d;v\n1.1.2019;1,5\n2.1.2019;2\n3.1.2019;3\n;6,5\n2019;3\n", "v", "footer of 2"},
      {"v,d\n1.5,2019-01-01\n2,2019-01-02\n3,2019-01-03\n6.5,all\n", "v", "footer of 1"},
      {"d,v\n2019-01-01,1.5\n2019-01-02,2\n2019-01-03,3\nRetrieved 2020-03-01 12:00\n", "v",
       "footer of 1"},
      {"v\n1.5\n2\n3\n240 samples\n", NULL, "footer of 1"},
      {"t\tv\n0,0010\t1,500\n0,0020\t2,000\n0,0030\t3,000\n", "v", ""},
      {"t,v\n0,1.5\n1,2,10:30\n2,3\n", "v", ""},
      {"t v\n0 1.5\n1 2\n2 3\n\nn 3\n95% 2.9\n", "v", "footer of 2"},
      {"t,v\n0,1.5\n1,2\n2,3\n,6.5\n", "2", "footer of 1"},
      {"v\n1.5\n2\n3\n\n(3 rows)\nEnd of file\n", NULL, "footer of 2"},
      {"Rate,100\n0,1.5\n1,2\n2,3\n", "2", "line 1 ('Rate,100') is left out"},
      {"v\nmV\n1.5\n2\n3\n", "v", "line 2 ('mV') is left out"},
      {"v\n-\n1.5\n2\n3\n", NULL, "line 2 ('-') is left out"},
      {"t,v\ns,-\n0,1.5\n1,2\n2,3\n", "v", ""},
      {"t,v\n-,m\n0,1.5\n1,2\n2,3\n", "2", ""},
      {"d,v\n-,-\n2019-01-01,1.5\n2019-01-02,2\n2019-01-03,3\n", "v", ""},
      {"1000,0.5\nGain,2\nt,v\n0,1.5\n1,2\n2,3\n", "v", ""},
      {"Model,MSO\nRecord Length,3\nInterval,4e-07\n\nTIME,CH1\n0,1.5\n1,2\n2,3\n", "2", ""},
      {"Length,3,,0,1.5,\nSource,CH1,,1,2,\n,,,2,3,\n", "5", ""},
      {"x-axis,1\nsecond,Volt\n+0E+00,+1.5E+00\n1,2\n2,3\n", "2", ""},
      {"\"TOA5\",\"hut\",\"1234\"\n\"TS\",\"N\",\"v\"\n\"TS\",\"RN\",\"m\"\n\"\",\"\",\"Avg\"\n"
       "\"2019-01-01 00:00\",0,1.5\n\"2019-01-01 00:10\",1,2\n\"2019-01-01 00:20\",2,3\n",
       "v", ""},
      {"Height 12 m\nsite v\nann 1.5\nbob 2\ncy 3\n", "2", ""},
      {"Channels\t1\t\nSamples\t3\t\nX0\t0.0E+0\t\nDelta_X\t0.001\t\n***End_of_Header***\t\t\n"
       "X_Value\tv\tComment\n\t1.5\n\t2\n\t3\n",
       "2", ""},
      {"y,v\n1961,1.5\n1962,2\n1963,3\n1961-1963,2.2\n", "v", "footer of 1"},
      {"v,Comment\n1.5\n2,cleaned\n3\n", NULL, ""},
      {"t,v\n0,1.5\n1,2,,mean,2.2\n2,3\n", "v", ""},
      {"v,note\n1.5,\"a \"\"b\"\"\n7,8\n\nc\"\n2,\n3,\n", "v", ""},
      {"v,note\n1.5,\"\n2,\"\n3,5\" of rain\n", "v", ""},
  };
  for (int i = 0; i < RC_COUNT(examples); i++) {
    RC_SCOPED(rc_table_release) rc_table table = {0};
    const example *given = &examples[i];
    if (rc_table_load(save(given->text), (rc_table_request){.columns = given->columns}, &table))
      fail_msg("%s\n%s", rc_error_message(), given->text);
    if (table.rows != 3 || table.columns != 1 || table.values[0] != 1.5 || table.values[2] != 3 ||
        !strstr(table.note, given->expected) || (*table.note && !*given->expected))
      fail_msg("%zu rows, '%s':\n%s", table.rows, table.note, given->text);
  }
}

static void gaps_can_be_kept_with_their_lines(void **state) {
  (void)state;
  RC_SCOPED(rc_table_release) rc_table table = {0};
  assert_ok(rc_table_load(save("x\n1\n\n# aside\nNaN\n4\n5\n\n"),
                          (rc_table_request){.keep_gaps = true}, &table));
  assert_int_equal(table.rows, 5);
  assert_true(isnan(table.values[1]) && isnan(table.values[2]) && table.values[3] == 4);
  assert_memory_equal(table.lines, ((uint32_t[]){2, 3, 5, 6, 7}), 5 * sizeof(uint32_t));
}

static void files_that_are_no_tables_are_refused(void **state) {
  (void)state;
  rc_table table;
  assert_refused(rc_table_read(scratch_folder, NULL, &table), "Is a directory");
  assert_refused(rc_table_read(save_bytes("\xFF\xFE"
                                          "1\0\n\0",
                                          6),
                               NULL, &table),
                 "UTF-16");
  assert_int_equal(truncate(scratch_path, RC_MAX_TABLE_BYTES + 1), 0);
  assert_refused(rc_table_read(scratch_path, NULL, &table), "limit of 2048 MB");
  unlink(scratch_path);
  assert_refused(rc_table_read(scratch_path, NULL, &table), "No such file");
}

static void wide_and_long_tables_keep_every_value(void **state) {
  (void)state;
  const int shapes[][2] = {{20, 20000}, {100000, 3}};
  for (int shape = 0; shape < 2; shape++) {
    const int rows = shapes[shape][0], columns = shapes[shape][1];
    FILE *file = fopen(scratch_path, "w");
    for (int i = 0; i < rows * columns; i++)
      fprintf(file, "%.17g%c", sin(i), (i + 1) % columns ? ' ' : '\n');
    fclose(file);
    RC_SCOPED(rc_table_release) rc_table table = {0};
    assert_ok(rc_table_read(scratch_path, NULL, &table));
    assert_int_equal(table.rows, rows);
    assert_int_equal(table.columns, columns);
    for (int i = 0; i < rows * columns; i++) assert_true(table.values[i] == sin(i));
  }
}

/* Long enough that the text is given back while it is read. */
static void a_long_table_keeps_its_ends(void **state) {
  (void)state;
  enum { ROWS = 300000 };
  FILE *file = fopen(scratch_path, "w");
  fputs("day,state,level,\n", file);
  for (int i = 0; i < ROWS; i++)
    fprintf(file, "%d-01-01,%s,%.9f,\n", 900000 - i, i % 3 ? "at rest" : "\"up, #1\"", i / -512.0);
  fputs("End of data\n", file);
  fclose(file);
  RC_SCOPED(rc_table_release) rc_table table = {0};
  assert_ok(rc_table_load(scratch_path, (rc_table_request){.columns = "level"}, &table));
  assert_int_equal(table.rows, ROWS);
  for (int i = 0; i < ROWS; i++) assert_true(table.values[i] == i / -512.0);
  assert_true(table.newest_first);
  assert_non_null(strstr(table.note, "line 300002 ('End of data')"));
}

static void a_summary_is_told_from_other_labels(void **state) {
  (void)state;
  static const char *const summaries[] = {"Total", " sum of all", "\"Std. dev.\"", "stdev", "Max."};
  static const char *const others[] = {"Summer", "Max Planck", "St. Ives", "stop", "\"x, sum\""};
  for (int i = 0; i < RC_COUNT(others); i++) {
    static const char format[] = "who,x\nAda,1\nBo,2\n%s,3\nCy,4\n";
    char text[64];
    rc_table table;
    snprintf(text, sizeof text, format, summaries[i]);
    assert_refused(rc_table_read(save(text), "x", &table), "looks like a summary");
    snprintf(text, sizeof text, format, others[i]);
    assert_reads(save(text), "x", "x: 1 / 2 / 3 / 4");
  }
}

static const char *dataset(const char *name) {
  static char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s:%s", scratch_path, name);
  return path;
}

static void datasets_are_tables_too(void **state) {
  (void)state;
  hid_t file;
  const float values[] = {1, 2, 3, 4, 5, NAN};
  assert_ok(rc_h5_create(scratch_path, &file));
  const struct {
    const char *name;
    rc_shape shape;
  } sets[] = {{"a:b", RC_SHAPE(3)}, {"grid", RC_SHAPE(2, 3)}, {"cube", RC_SHAPE(1, 2, 2)}};
  for (int i = 0; i < RC_COUNT(sets); i++)
    assert_ok(rc_h5_write(file, (rc_dataset){sets[i].name, H5T_NATIVE_FLOAT, sets[i].shape, "", ""},
                          values));
  assert_ok(rc_h5_write_text(file, "words", "", "no numbers"));
  assert_ok(rc_h5_close(&file));
  assert_reads(dataset("/a:b"), NULL, "1 / 2 / 3");
  assert_reads(dataset("/grid"), "2, 1", "2 1 / 5 4");
  rc_table table;
  assert_refused(rc_table_read(dataset("/grid"), NULL, &table), "row 2");
  assert_refused(rc_table_read(dataset("/cube"), NULL, &table), "one or two dimensions");
  assert_refused(rc_table_read(dataset("/words"), NULL, &table), "words");
  assert_refused(rc_table_read(dataset("/absent"), NULL, &table), "absent");
  assert_refused(rc_table_read(scratch_path, NULL, &table), "name its dataset");
  save("1 2\n");
  assert_refused(rc_table_read(dataset("/grid"), NULL, &table), "HDF5");
}

static void text_stays_text_in_a_spreadsheet(void **state) {
  (void)state;
  static const char *const pairs[][2] = {
      {"lorenz", "lorenz"}, {"=1+1", "\"'=1+1\""},          {" @x", "\"' @x\""},
      {"-a", "\"'-a\""},    {"a,\"b\"", "\"a,\"\"b\"\"\""}, {"a;=b", "\"a;=b\""}};
  for (int i = 0; i < RC_COUNT(pairs); i++) {
    char written[32];
    FILE *stream = fmemopen(written, sizeof written, "w");
    rc_csv_write_text(stream, pairs[i][0]);
    fclose(stream);
    assert_string_equal(written, pairs[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_way_of_saving_gives_the_same_table),
      cmocka_unit_test(other_shapes_are_read),
      cmocka_unit_test(faults_are_named_with_their_line),
      cmocka_unit_test(preambles_footers_and_remarks_are_no_rows),
      cmocka_unit_test(gaps_can_be_kept_with_their_lines),
      cmocka_unit_test(files_that_are_no_tables_are_refused),
      cmocka_unit_test(wide_and_long_tables_keep_every_value),
      cmocka_unit_test(a_long_table_keeps_its_ends),
      cmocka_unit_test(a_summary_is_told_from_other_labels),
      cmocka_unit_test(datasets_are_tables_too),
      cmocka_unit_test(text_stays_text_in_a_spreadsheet),
  };
  return cmocka_run_group_tests(tests, make_scratch_folder, remove_scratch_folder);
}
