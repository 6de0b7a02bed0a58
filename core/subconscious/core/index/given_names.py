"""Lists common given names from many cultures, in lower case and without accents, for whatever looks for people."""

_NAMES = """
aaron abdul abdullah abigail adam aditya adrian adriana agnieszka ahmad ahmed aidan aiko aisha ajay akira
alan albert alberto alejandra alejandro alessandro alex alexander alexandra alexei alfred ali alice alicia
alison allen allison amanda amara amelia amina amir amit amy ana ananya anders andre andrea andreas andrei
andres andrew andy angela anil anita anjali ann anna anne annie anthony anton antonio aoife arjun arnold
arthur arun asha ashley astrid ava ayesha ayse barbara barry beatriz becky ben benjamin bernard beth betsy
betty beverly bianca bjorn bob bobby bonnie brad bradley brandon brenda brendan brent brett brian bridget
bruce bruno bryan caitlin caleb camila camille carl carla carlos carmen caroline carolyn carrie casey
catherine cathy cecilia charles charlie chen cheryl chiara chidi chloe chris christian christina christine
christopher cindy claire clara claudia colin colleen connie connor craig cristina curtis cynthia dale dan
dana daniel daniela danielle danny darren dave david debbie deborah debra deepa deepak denise dennis derek
diana diane diego dimitri divya dmitri dominic donald donna doris dorothy doug douglas duncan dylan ed eddie
eduardo edward eileen elaine eleanor elena eli elias elisa elizabeth ella ellen emeka emil emily emma emre
enrique eric erica erik erin esther ethan eugene eva evan evelyn farah fatima felipe felix fernanda fernando
fiona frances francesca francesco francis francisco francois fred frederick freya gabriel gabriela gail
gareth gary gavin geoff geoffrey george gerald gina giovanni giulia giuseppe glen glenn gloria gordon graham
greg gregory greta guillermo gustavo hamid hana hannah hans harold harry haruki hassan heather hector heidi
helen helena henrik henry hiro hiroshi howard hugh hugo hussein ian ibrahim igor imani imran ines ingrid
irene irina isaac isabel isabella ivan jack jackie jacob jacqueline jacques jake jamal james jamie jane
janet janice jared jasmine jason javier jay jean jeff jeffrey jen jenna jennifer jenny jens jeremy jerry
jesse jessica jill jim jimmy jin jo joan joanna joanne joao joe joel johan johanna john jon jonas jonathan
jorge jose joseph josh joshua joyce juan judith judy julia julian julie julio justin kai kamal karen karim
karl katarzyna kate katherine kathleen kathryn kathy katie katya kavita kay keiko keith kelly ken kenji
kenneth kevin khalid kim kimberly kiran klaus kofi kristen kristin kurt kwame kyle lakshmi lars larry laura
lauren laurie lawrence layla leah lee leila lena leo leon leonard leslie li liam linda lindsay ling lisa liz
lorenzo lori louis louise luca lucas lucia lucy luis luke lynn magnus mahmoud malik manuel marc marcia marco
marcos marcus marek margaret maria mariam marie marilyn marina mario marion marta martha martin mary maryam
mateo matt matteo matthew maureen maya megan mehmet mei melanie melissa mia michael michele michelle miguel
mike mikhail ming miriam mohamed mohammad mohammed molly monica muhammad mustafa nadia nancy naomi natalia
natalie natasha nathan neha neil ngozi niamh nicholas nick nicolas nicole nigel nikhil nikolai nils nina
noah noor nora norman olga oliver olivia olu omar oscar owen pablo pam pamela paolo patricia patrick paul
paula pedro peggy pete peter phil philip philippe phillip pierre piotr pooja pradeep priya rachel rafael
rahul raj rajesh ralph ramesh ramon randy raul ravi raymond rebecca renee reza ricardo richard rick rita
robert roberta roberto robin rodney rodrigo roger rohan ron ronald rosa ross roy russell ruth ryan sabine
sakura sally sam samantha samir samuel sandeep sandra sanjay sara sarah scott sean sebastian sergei sergio
seth shannon sharon shawn sheila shelley sherri shirley silvia simon simone siobhan sofia sonia sophia
sophie stacey stacy stan stanley stefan stephanie stephen steve steven stuart sunil sunita suresh susan
suzanne sven svetlana sylvia takashi tamara tanya tara tariq tatiana ted teresa terry theo theresa thomas
tiffany tim timothy tina tobias todd tom tomas tomasz tony tracy travis trevor troy tunde tyler valentina
valerie vanessa vera veronica vicki victor vijay vikram vince vincent vivek vladimir walter wanda warren
wayne wei wendy william wolfgang xavier xin yasmin yuki yuri yusuf yvonne zach zainab zara zeynep zoe
"""
# These are also ordinary words or places, so alone or at the start of a sentence they are weak evidence of a name.
_ALSO_WORDS = """
amber april art bill carol charlotte chuck dawn dean dick don drew faith frank gene grace grant gray guy holly
hope jan jordan joy june lily mark max pat penny ray rich rob rose ruby sandy sue victoria will
"""

ALSO_WORDS = frozenset(_ALSO_WORDS.split())
GIVEN_NAMES = frozenset(_NAMES.split()) | ALSO_WORDS
