/* The built-in streets, cities, states and countries. */
#include "mask/dictionary/lists.h"

const char pst_street_names[] =
    "Acorn|Alder|Apple|Arbor|Ash|Aspen|Bank|Barley|Bay|Beacon|Beech|Birch|Bluff|Bramble|Bridge|Brook|Canal|Canyon|"
    "Castle|Cedar|Chapel|Cherry|Chestnut|Church|Cliff|Clover|College|Copper|Cove|Creek|Crest|Cypress|Dale|Depot|"
    "Dogwood|Dune|Eagle|Elm|Fairview|Falcon|Fern|Ferry|Field|Forest|Forge|Fountain|Garden|Glen|Granite|Grove|Harbor|"
    "Harvest|Hawthorn|Hazel|Heather|Heron|Hickory|Highland|Hill|Holly|Iris|Ivy|Juniper|Lake|Lantern|Larch|Laurel|"
    "Liberty|Lilac|Linden|Magnolia|Main|Maple|Market|Marsh|Meadow|Mill|Mulberry|Oak|Orchard|Park|Pebble|Pine|Pond|"
    "Poplar|Prairie|Quarry|Railway|Ridge|River|Rowan|School|Spring|Spruce|Station|Summit|Sunset|Sycamore|Thistle|"
    "Timber|Union|Valley|Vine|Walnut|Water|Willow|Windmill|";

const char pst_street_kinds[] = "St|Ave|Rd|Lane|Way|Drive|Court|Place|Terrace|";

const char pst_cities[] =
    "Birmingham|AL|35203|Mobile|AL|36602|Montgomery|AL|36104|Huntsville|AL|35801|Anchorage|AK|99501|Juneau|AK|99801|"
    "Fairbanks|AK|99701|Phoenix|AZ|85004|Tucson|AZ|85701|Mesa|AZ|85201|Flagstaff|AZ|86001|Yuma|AZ|85364|"
    "Little Rock|AR|72201|Fayetteville|AR|72701|Los Angeles|CA|90012|San Diego|CA|92101|San Jose|CA|95113|"
    "Fresno|CA|93721|Sacramento|CA|95814|Oakland|CA|94612|Napa|CA|94559|Chico|CA|95928|Denver|CO|80202|"
    "Boulder|CO|80302|Pueblo|CO|81003|Hartford|CT|06103|New Haven|CT|06510|Stamford|CT|06901|Dover|DE|19901|"
    "Wilmington|DE|19801|Miami|FL|33130|Tampa|FL|33602|Orlando|FL|32801|Tallahassee|FL|32301|Ocala|FL|34471|"
    "Atlanta|GA|30303|Savannah|GA|31401|Macon|GA|31201|Honolulu|HI|96813|Hilo|HI|96720|Boise|ID|83702|"
    "Pocatello|ID|83201|Chicago|IL|60602|Peoria|IL|61602|Rockford|IL|61101|Indianapolis|IN|46204|Fort Wayne|IN|46802|"
    "Gary|IN|46402|Des Moines|IA|50309|Ames|IA|50010|Dubuque|IA|52001|Wichita|KS|67202|Topeka|KS|66603|"
    "Salina|KS|67401|Louisville|KY|40202|Lexington|KY|40507|Paducah|KY|42001|New Orleans|LA|70112|"
    "Baton Rouge|LA|70802|Shreveport|LA|71101|Bangor|ME|04401|Lewiston|ME|04240|Baltimore|MD|21202|"
    "Annapolis|MD|21401|Boston|MA|02108|Worcester|MA|01608|Lowell|MA|01852|Detroit|MI|48226|Lansing|MI|48933|"
    "Flint|MI|48502|Ann Arbor|MI|48104|Minneapolis|MN|55401|Duluth|MN|55802|Jackson|MS|39201|Biloxi|MS|39530|"
    "Tupelo|MS|38804|Kansas City|MO|64106|Joplin|MO|64801|Billings|MT|59101|Helena|MT|59601|Missoula|MT|59802|"
    "Omaha|NE|68102|Lincoln|NE|68508|Las Vegas|NV|89101|Reno|NV|89501|Elko|NV|89801|Concord|NH|03301|Nashua|NH|03060|"
    "Newark|NJ|07102|Trenton|NJ|08608|Camden|NJ|08102|Albuquerque|NM|87102|Santa Fe|NM|87501|Taos|NM|87571|"
    "New York|NY|10007|Buffalo|NY|14202|Albany|NY|12207|Syracuse|NY|13202|Utica|NY|13501|Troy|NY|12180|"
    "Charlotte|NC|28202|Raleigh|NC|27601|Durham|NC|27701|Asheville|NC|28801|Fargo|ND|58102|Bismarck|ND|58501|"
    "Columbus|OH|43215|Cleveland|OH|44114|Toledo|OH|43604|Akron|OH|44308|Dayton|OH|45402|Lima|OH|45801|"
    "Tulsa|OK|74103|Norman|OK|73069|Enid|OK|73701|Ada|OK|74820|Portland|OR|97204|Eugene|OR|97401|Salem|OR|97301|"
    "Bend|OR|97701|Philadelphia|PA|19107|Pittsburgh|PA|15219|Erie|PA|16501|Scranton|PA|18503|Providence|RI|02903|"
    "Newport|RI|02840|Charleston|SC|29401|Columbia|SC|29201|Sioux Falls|SD|57104|Pierre|SD|57501|Nashville|TN|37201|"
    "Memphis|TN|38103|Knoxville|TN|37902|Houston|TX|77002|Dallas|TX|75201|Austin|TX|78701|El Paso|TX|79901|"
    "Waco|TX|76701|Lubbock|TX|79401|Provo|UT|84601|Ogden|UT|84401|Moab|UT|84532|Burlington|VT|05401|"
    "Montpelier|VT|05602|Richmond|VA|23219|Norfolk|VA|23510|Roanoke|VA|24011|Seattle|WA|98104|Spokane|WA|99201|"
    "Tacoma|WA|98402|Yakima|WA|98901|Wheeling|WV|26003|Morgantown|WV|26505|Milwaukee|WI|53202|Madison|WI|53703|"
    "Green Bay|WI|54301|Cheyenne|WY|82001|Casper|WY|82601|Laramie|WY|82070|";

const char pst_states[] =
    "Alabama|AL|Alaska|AK|Arizona|AZ|Arkansas|AR|California|CA|Colorado|CO|Connecticut|CT|Delaware|DE|Florida|FL|"
    "Georgia|GA|Hawaii|HI|Idaho|ID|Illinois|IL|Indiana|IN|Iowa|IA|Kansas|KS|Kentucky|KY|Louisiana|LA|Maine|ME|"
    "Maryland|MD|Massachusetts|MA|Michigan|MI|Minnesota|MN|Mississippi|MS|Missouri|MO|Montana|MT|Nebraska|NE|"
    "Nevada|NV|New Hampshire|NH|New Jersey|NJ|New Mexico|NM|New York|NY|North Carolina|NC|North Dakota|ND|Ohio|OH|"
    "Oklahoma|OK|Oregon|OR|Pennsylvania|PA|Rhode Island|RI|South Carolina|SC|South Dakota|SD|Tennessee|TN|Texas|TX|"
    "Utah|UT|Vermont|VT|Virginia|VA|Washington|WA|West Virginia|WV|Wisconsin|WI|Wyoming|WY|";

const char pst_countries[] =
    "Algeria|DZ|Argentina|AR|Australia|AU|Austria|AT|Bangladesh|BD|Belgium|BE|Bolivia|BO|Brazil|BR|Bulgaria|BG|"
    "Canada|CA|Chad|TD|Chile|CL|China|CN|Colombia|CO|Costa Rica|CR|Croatia|HR|Cuba|CU|Czechia|CZ|Denmark|DK|"
    "Ecuador|EC|Egypt|EG|Estonia|EE|Ethiopia|ET|Fiji|FJ|Finland|FI|France|FR|Germany|DE|Ghana|GH|Greece|GR|"
    "Hungary|HU|Iceland|IS|India|IN|Indonesia|ID|Ireland|IE|Israel|IL|Italy|IT|Jamaica|JM|Japan|JP|Jordan|JO|"
    "Kenya|KE|Latvia|LV|Lithuania|LT|Malaysia|MY|Mali|ML|Malta|MT|Mexico|MX|Mongolia|MN|Morocco|MA|Nepal|NP|"
    "Netherlands|NL|New Zealand|NZ|Nigeria|NG|Norway|NO|Oman|OM|Pakistan|PK|Panama|PA|Peru|PE|Philippines|PH|"
    "Poland|PL|Portugal|PT|Romania|RO|Senegal|SN|Serbia|RS|Singapore|SG|Slovakia|SK|Slovenia|SI|South Africa|ZA|"
    "South Korea|KR|Spain|ES|Sri Lanka|LK|Sweden|SE|Switzerland|CH|Tanzania|TZ|Thailand|TH|Tunisia|TN|Uganda|UG|"
    "Ukraine|UA|United Kingdom|GB|United States|US|Uruguay|UY|Vietnam|VN|Zambia|ZM|";
