/* The built-in words for companies, job titles and text. */
#include "mask/dictionary/lists.h"

const char pst_trades[] =
    "Co|Ltd|Inc|Group|Foods|Works|Labs|Media|Freight|Supply|Systems|Partners|Holdings|Trading|Textiles|Energy|Design|";

const char pst_job_fields[] =
    "Accounts|Audit|Billing|Brand|Claims|Compliance|Content|Credit|Data|Design|Events|Export|Facilities|Finance|"
    "Fleet|Legal|Logistics|Marketing|Network|Operations|Payroll|Planning|Product|Project|Purchasing|Quality|Research|"
    "Safety|Sales|Security|Service|Software|Support|Systems|Tax|Training|Warehouse|";

const char pst_job_roles[] =
    "Adviser|Agent|Analyst|Assistant|Associate|Clerk|Consultant|Coordinator|Director|Engineer|Lead|Manager|Officer|"
    "Specialist|Supervisor|Technician|";

const char pst_words[] =
    "a|about|above|after|again|along|among|answer|around|autumn|basket|before|begin|behind|below|beside|between|blue|"
    "branch|bread|bright|bring|broad|brook|build|calm|candle|carry|change|circle|clear|climb|close|cloud|coast|"
    "corner|count|cover|cross|curve|daily|deep|distant|door|draw|early|east|edge|empty|evening|every|fair|field|"
    "final|find|floor|follow|forest|fresh|garden|gather|gentle|glass|grain|green|ground|grow|half|harbor|heavy|high|"
    "hill|hold|hour|in|inside|island|keep|kind|ladder|lamp|large|late|leaf|level|light|line|listen|little|long|low|"
    "map|market|meadow|measure|middle|mild|morning|move|narrow|near|next|night|north|number|of|often|old|on|open|"
    "orange|order|outer|over|page|paper|path|pattern|pebble|place|plain|point|quiet|rain|reach|ready|rest|return|"
    "river|road|roof|round|sail|sand|season|second|shade|shelf|shore|short|silver|simple|slow|small|smooth|soft|"
    "south|spring|square|stair|steady|step|stone|stream|summer|table|the|thread|through|tide|timber|to|together|"
    "tower|travel|turn|under|until|valley|village|wait|walk|wall|warm|water|weather|west|wheel|wide|wind|window|"
    "winter|with|wood|yard|yellow|";
